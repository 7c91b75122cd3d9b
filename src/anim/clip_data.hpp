#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "anim/pose_layout.hpp"
#include "tarsus/anim/format.hpp"
#include "tarsus/anim/marks.hpp"
#include "tarsus/core/box.hpp"

namespace tarsus::detail {

static_assert(std::endian::native == std::endian::little, "archives are read where they lie");

/// The value whose bytes start at `bytes`, at any alignment.
template <class T>
T load(const std::uint8_t* bytes) noexcept {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

/// An array inside an archive, at any alignment.
template <class T>
struct Unaligned {
  const std::uint8_t* bytes = nullptr;

  T operator[](std::size_t index) const noexcept { return load<T>(bytes + index * sizeof(T)); }
};

/// What a clip stores once for a page of joints or of float tracks. Points into the archive.
struct alignas(64) Page {
  /// Which joints store a rotation, and their origins and axes, as the clip's codec lays them out.
  const std::uint8_t* masks = nullptr;
  const std::uint8_t* words = nullptr;
  /// Places in the page that get a constant in place of the rest pose's value.
  Unaligned<std::uint16_t> constant_places;
  Unaligned<float> constants;
  /// Places that the channels after the rotations' are added to.
  Unaligned<std::uint16_t> channel_places;
  const std::uint8_t* units = nullptr;
  std::uint16_t block_count = 0;
  std::uint16_t constant_count = 0;
  std::uint16_t rotation_channel_count = 0;
  std::uint16_t channel_count = 0;
  /// In codec 2, the rotations that have channels and those that are constant.
  std::uint8_t moving_count = 0;
  std::uint8_t still_count = 0;
  /// Among the clip's pages.
  std::uint16_t index = 0;
};

/// A checked clip. What sampling needs comes first, to share cache lines.
struct alignas(64) ClipData {
  double duration = 0;
  /// Frames a second in the first run, which in most clips is the only one.
  double first_rate = 0;
  Unaligned<Run> runs;
  Unaligned<Window> windows;
  /// Where each page of each segment starts in `chunks`, and where the last ends.
  Unaligned<std::uint32_t> chunk_offsets;
  const std::uint8_t* chunks = nullptr;
  /// What a joint has where the clip stores nothing: the rest pose, or one page of the identity.
  const PoseBlock* defaults = nullptr;
  std::uint32_t run_count = 0;
  std::uint32_t row_count = 0;
  std::uint16_t joint_page_count = 0;
  std::uint16_t page_count = 0;
  Codec codec = Codec::kSecond;
  /// Whether each frame is held until the next.
  bool holds = false;
  bool is_additive = false;
  /// The joints', then the tracks'.
  Buffer<Page> pages;

  const SkeletonData* skeleton = nullptr;
  std::string_view name;
  Buffer<std::string_view> track_names;
  /// The source's, which the runs may divide further. There is at least one.
  Buffer<FrameRun> frames;
  std::size_t size_bytes = 0;
  Box bounds;

  /// Runs of joints in source order: a bit for each Property, and above those a count less 1. Null
  /// if all are keyed.
  const std::uint8_t* keyed = nullptr;

  bool has_marks = false;
  std::vector<Event> events;
  std::vector<Contact> contacts;
  RootMotion root_motion;

  [[nodiscard]] const PoseBlock* defaults_of(std::size_t page) const noexcept {
    return defaults + (is_additive ? 0 : page * kPageBlocks);
  }
};

}  // namespace tarsus::detail
