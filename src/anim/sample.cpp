#include "tarsus/anim/sample.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>

#include "anim/kernels.hpp"
#include "anim/pose_layout.hpp"
#include "tarsus/anim/blend.hpp"
#include "tarsus/anim/track.hpp"

// Sampling, as far as it is the same for every codec.

namespace tarsus {
namespace detail {
namespace {

void sample_blocks(const ClipData& clip, double time, std::size_t page, Range blocks,
                   PoseBlock* out) {
  (clip.codec == Codec::kFirst ? codec1::kSampleBlocks : codec2::kSampleBlocks)(clip, time, page,
                                                                                blocks, out);
}

void copy_lanes(const PoseBlock& from, unsigned mask, PoseBlock& to) {
  for (; mask != 0; mask &= mask - 1) {
    for (std::size_t i = std::countr_zero(mask); i < kBlockValues; i += kLanes) {
      to.values[i] = from.values[i];
    }
  }
}

/// `mask` and `out` start with the page.
void sample_masked(const ClipData& clip, double time, std::size_t page, Range blocks,
                   const std::uint8_t* mask, PoseBlock* out) {
  std::array<PoseBlock, kPageBlocks> before;
  for (std::size_t i = blocks.first; i < blocks.end; ++i) {
    if (mask[i] != 0xFF) before[i] = out[i];
  }
  sample_blocks(clip, time, page, blocks, out + blocks.first);
  for (std::size_t i = blocks.first; i < blocks.end; ++i) {
    copy_lanes(before[i], mask[i] ^ 0xFFU, out[i]);
  }
}

}  // namespace

void sample_some_tracks(const ClipData& clip, double time, std::size_t first,
                        std::span<float> out) noexcept {
  std::ranges::fill(out, 0.0F);
  while (!out.empty()) {
    const std::size_t place = first % kPageValues;
    const Range places{place, std::min(place + out.size(), kPageValues)};
    (clip.codec == Codec::kFirst ? codec1::kSampleTracks : codec2::kSampleTracks)(
        clip, time, clip.joint_page_count + first / kPageValues, places, out.data());
    first += places.size();
    out = out.subspan(places.size());
  }
}

}  // namespace detail

namespace {

template <class T>
constexpr std::size_t kNumbersIn = sizeof(T) / 4;

/// Whether the float track `index` is called `name` and then '.' and the letter of an axis.
bool is_axis_of(const Clip& clip, std::size_t index, std::string_view name, std::size_t axis) {
  if (index >= clip.track_count()) return false;
  const std::string_view full = clip.track_name(index);
  return full.size() == name.size() + 2 && full.starts_with(name) && full[name.size()] == '.' &&
         full.back() == "xyzw"[axis];
}

std::size_t axes_from(const Clip& clip, std::size_t first, std::string_view name) {
  std::size_t count = 0;
  while (count < 4 && is_axis_of(clip, first + count, name, count)) ++count;
  return count;
}

template <class T>
T sample_numbers(const Track<T>& track, double time) {
  std::array<float, kNumbersIn<T>> numbers;
  assert(track.first + numbers.size() <= track.clip.track_count());
  detail::sample_some_tracks(detail::Access::data(track.clip), time, track.first, numbers);
  return std::bit_cast<T>(numbers);
}

}  // namespace

using detail::Access;
using detail::ClipData;
using detail::Codec;

void sample(const Clip& clip, double time, Pose& out) noexcept {
  const ClipData& data = Access::data(clip);
  assert(out.joint_count() == data.skeleton->joints.size());
  (data.codec == Codec::kFirst ? detail::codec1::kSamplePose : detail::codec2::kSamplePose)(
      data, time, Access::blocks(out).data());
}

void sample(std::span<const SampleRequest> requests) noexcept {
  for ([[maybe_unused]] const SampleRequest& request : requests) {
    assert(request.out->joint_count() == Access::data(request.clip).skeleton->joints.size());
  }
  if (!requests.empty()) detail::codec2::kSampleCrowd(requests);
}

void sample(const Clip& clip, double time, const JointMask& mask, Pose& out) noexcept {
  const ClipData& data = Access::data(clip);
  assert(out.joint_count() == data.skeleton->joints.size());
  assert(Access::blocks(mask).size() == Access::blocks(out).size());
  for (std::size_t page = 0; page < data.joint_page_count; ++page) {
    const std::uint8_t* page_mask = Access::blocks(mask).data() + page * detail::kPageBlocks;
    const std::size_t count = data.pages[page].block_count;
    for (std::size_t first = 0; first < count; ++first) {
      if (page_mask[first] == 0) continue;
      std::size_t end = first + 1;
      while (end < count && page_mask[end] != 0) ++end;
      detail::sample_masked(data, time, page, {first, end}, page_mask,
                            Access::blocks(out).data() + page * detail::kPageBlocks);
      first = end;
    }
  }
}

Transform sample_joint(const Clip& clip, double time, std::size_t joint) noexcept {
  const ClipData& data = Access::data(clip);
  assert(joint < data.skeleton->joints.size());
  const std::size_t slot = data.skeleton->slot_of_joint[joint];
  const std::size_t first = slot % detail::kPageJoints / detail::kLanes;
  detail::PoseBlock block;
  detail::sample_blocks(data, time, slot / detail::kPageJoints, {first, first + 1}, &block);
  return detail::read_lane(block, slot % detail::kLanes);
}

void sample_tracks(const Clip& clip, double time, std::span<float> out) noexcept {
  assert(out.size() == clip.track_count());
  detail::sample_some_tracks(Access::data(clip), time, 0, out);
}

void sample_on_rest(const Clip& clip, double time, Pose& scratch, Pose& out) noexcept {
  if (!clip.is_additive()) return sample(clip, time, out);
  sample(clip, time, scratch);
  out.reset();
  add({&scratch}, out);
}

template <class T>
std::optional<Track<T>> find_track(const Clip& clip, std::string_view name) noexcept {
  constexpr std::size_t kNumbers = kNumbersIn<T>;
  for (std::size_t i = 0; i < clip.track_count(); ++i) {
    if (kNumbers == 1 ? clip.track_name(i) == name : axes_from(clip, i, name) == kNumbers) {
      return Track<T>{clip, i};
    }
  }
  return std::nullopt;
}

template std::optional<Track<float>> find_track(const Clip&, std::string_view) noexcept;
template std::optional<Track<Vec3>> find_track(const Clip&, std::string_view) noexcept;
template std::optional<Track<Quat>> find_track(const Clip&, std::string_view) noexcept;

float sample(const Track<float>& track, double time) noexcept {
  return sample_numbers(track, time);
}

Vec3 sample(const Track<Vec3>& track, double time) noexcept { return sample_numbers(track, time); }

Quat sample(const Track<Quat>& track, double time) noexcept {
  const Quatd q = cast<double>(sample_numbers(track, time));
  return length(q) > 0 ? cast<float>(q / length(q)) : Quat{};
}

}  // namespace tarsus
