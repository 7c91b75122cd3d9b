#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "tarsus/anim/marks.hpp"
#include "tarsus/core/box.hpp"

namespace tarsus {
namespace detail {

struct ClipData;
struct Access;

}  // namespace detail

/// A part of a joint's transform.
enum class Property : std::uint8_t { kTranslation, kRotation, kScale };

/// A compressed clip in an Archive. Cheap to copy, and valid while any copy of the archive lives.
/// Immutable: any number of characters and threads can play it at once.
class Clip {
 public:
  /// No other clip of its archive has it.
  [[nodiscard]] std::string_view name() const noexcept;
  /// Seconds from the first frame, which is at 0, to the last.
  [[nodiscard]] double duration() const noexcept;
  /// All that the clip adds to its archive.
  [[nodiscard]] std::size_t size_bytes() const noexcept;
  /// Whether its poses are differences, for add() to put on top of others.
  [[nodiscard]] bool is_additive() const noexcept;
  /// Holds the source's meshes, or without any the joints' shells, in model space while the clip
  /// plays by itself; for an additive clip, on top of its base. Empty if that is not known.
  [[nodiscard]] Box bounds() const noexcept;

  /// Whether the source had a curve there, even one that equals the rest pose. Where it had none,
  /// the clip gives the rest pose. Requires a joint of the skeleton.
  [[nodiscard]] bool is_keyed(std::size_t joint, Property property) const noexcept;

  /// Its source's frames, and one for each step between them. There is at least one.
  [[nodiscard]] std::size_t frame_count() const noexcept;
  /// Requires frame < frame_count().
  [[nodiscard]] double frame_time(std::size_t frame) const noexcept;
  /// Whether some value may jump at this frame instead of gliding to it.
  /// Requires frame < frame_count().
  [[nodiscard]] bool steps_at(std::size_t frame) const noexcept;

  /// Float tracks: morph weights and the user's curves. track.hpp reads vectors and rotations.
  [[nodiscard]] std::size_t track_count() const noexcept;
  /// Requires track < track_count().
  [[nodiscard]] std::string_view track_name(std::size_t track) const noexcept;

  /// In order of time.
  [[nodiscard]] std::span<const Event> events() const noexcept;
  /// In order of joint, then of time.
  [[nodiscard]] std::span<const Contact> contacts() const noexcept;
  [[nodiscard]] const RootMotion& root_motion() const noexcept;

 private:
  friend struct detail::Access;
  explicit Clip(const detail::ClipData* data) noexcept : data_(data) {}

  const detail::ClipData* data_;
};

namespace detail {

// A clip's stored keys, for turning it back into curves.

/// A time at which a clip shows one of its rows. Between two, it interpolates or holds.
struct Key {
  double time;
  /// Whether values may jump on arriving there; and if so, by how many seconds before `time`.
  bool steps;
  double lead;
};

/// In order, from 0 on.
[[nodiscard]] std::vector<Key> keys_of(const Clip& clip);

/// About as many as its keys.
[[nodiscard]] std::size_t row_count_of(const Clip& clip) noexcept;

}  // namespace detail
}  // namespace tarsus
