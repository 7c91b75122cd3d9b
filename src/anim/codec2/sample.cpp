// Codec 2's kernels, compiled once for each instruction set: foreach_target.h includes this again.

#include <algorithm>
#include <array>
#include <bit>

#include "anim/codec2/decoded_rows.hpp"
#include "anim/codec2/decoder.hpp"
#include "anim/kernels.hpp"
#include "anim/kernels/tables.hpp"
#include "anim/pose_layout.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "anim/codec2/sample.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tarsus::detail::codec2::HWY_NAMESPACE {
namespace {

// clang-format off
#include "anim/kernels/vectors.inc"
#include "anim/kernels/unpack.inc"
#include "anim/codec2/channels.inc"
#include "anim/codec2/rotations.inc"
// clang-format on

/// The address may lie past the archive, where a pointer may not be formed but a prefetch is
/// harmless.
HWY_INLINE void prefetch_lines(const void* start, std::size_t count) {
  HWY_UNROLL(5)
  for (std::size_t i = 0; i < count; ++i) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    hwy::Prefetch(reinterpret_cast<const char*>(reinterpret_cast<std::uintptr_t>(start) + 64 * i));
  }
}

/// As much as a person's rig has. Larger ones stream well enough by themselves.
HWY_INLINE void prefetch_chunk(const Chunk& chunk) {
  prefetch_lines(chunk.curves, 5);
  prefetch_lines(chunk.row, 2);
}

/// What it takes to decode some blocks of a page.
struct PagePart {
  Range blocks;
  /// Among the page's moving joints, from the start of a group; and how many of those come before
  /// the first block.
  Range moving;
  std::size_t skipped;
  Range still;
  Range channels;
  /// Among the page's axes.
  std::size_t first_axes;
  Scalars scalars;
};

HWY_INLINE Unaligned<GroupMasks> groups_of_page(const Page& page) {
  return {page.masks + sizeof(BlockMasks) * page.block_count};
}

HWY_INLINE PagePart part_of(const Page& page, Range blocks) {
  PagePart part{
      .blocks = blocks,
      .scalars = scalars_at(page, {blocks.first * kBlockValues, blocks.end * kBlockValues})};
  const Unaligned<BlockMasks> masks{page.masks};
  for (std::size_t block = 0; block < blocks.end; ++block) {
    if (block == blocks.first) {
      part.skipped = part.moving.end % kLanes;
      part.moving.first = part.moving.end - part.skipped;
      part.still.first = part.still.end;
    }
    part.moving.end += std::popcount(masks[block].moving);
    part.still.end += std::popcount(masks[block].still);
  }
  for (std::size_t joint = 0; joint < part.moving.end; joint += kLanes) {
    const GroupMasks group = groups_of_page(page)[joint / kLanes];
    part.channels.end += group.channel_count();
    if (joint >= part.moving.first) continue;
    part.channels.first = part.channels.end;
    part.first_axes += std::popcount(group.axes);
  }
  return part;
}

HWY_INLINE PagePart whole_of(const Page& page) {
  return {.blocks = {0, page.block_count},
          .moving = {0, page.moving_count},
          .still = {0, page.still_count},
          .channels = {0, page.channel_count},
          .scalars = all_scalars(page)};
}

/// What does not depend on the time comes first, to fill the wait for the chunk.
HWY_INLINE void write_unmoving(const Page& page, const PagePart& part, const PoseBlock* defaults,
                               PackedRotations& still, PoseBlock* out) {
  for (std::size_t i = 0; i < part.blocks.size(); ++i) {
    copy_translations_and_scales(defaults[i], out[i]);
  }
  decode_still(page, part.still, still);
  write_constants(page, part.scalars, reinterpret_cast<float*>(out));
}

HWY_INLINE GroupCursor cursor_at(const Page& page, const PagePart& part, const RowValues& rows) {
  const std::size_t origins = page.moving_count + page.still_count;
  return {groups_of_page(page).bytes + part.moving.first / kLanes * sizeof(GroupMasks),
          reinterpret_cast<const std::uint8_t*>(rows.values.data()),
          page.words + 8 * origins + 4 * part.first_axes};
}

HWY_INLINE void write_rotations(const Page& page, const PagePart& part, const RowValues& rows,
                                float weight, const PackedRotations& still,
                                const PoseBlock* defaults, PoseBlock* out) {
  PackedRotations moving;
  decode_moving(page, part.moving, cursor_at(page, part, rows), weight, moving);

  const float* next_moving = moving.values.data() + part.skipped;
  const float* next_still = still.values.data();
  const Unaligned<BlockMasks> all_masks{page.masks};
  for (std::size_t i = 0; i < part.blocks.size(); ++i) {
    const BlockMasks masks = all_masks[part.blocks.first + i];
    write_block_rotations(masks, next_moving, next_still, defaults[i], out[i]);
    next_moving += std::popcount(masks.moving);
    next_still += std::popcount(masks.still);
  }
}

HWY_INLINE void add_scalars(const Page& page, const Scalars& scalars, const float* from,
                            float weight, float* out) {
  add_channels(page, scalars, out, [=](std::size_t i) {
    return from[i] + (from[i + RowValues::kStride] - from[i]) * weight;
  });
}

HWY_INLINE void sample_page(const ClipData& clip, const Page& page, const Chunk& chunk,
                            const Location& location, PoseBlock* out) {
  const PagePart whole = whole_of(page);
  const PoseBlock* defaults = clip.defaults_of(page.index);
  PackedRotations still;
  write_unmoving(page, whole, defaults, still, out);

  RowValues rows;
  read_rows(page, chunk, location.at, whole.channels, rows);
  if (HWY_UNLIKELY(location.crosses()))
    read_next_segment(clip, page, location.row, whole.channels, rows);
  add_scalars(page, whole.scalars, &rows.values[page.rotation_channel_count], location.weight,
              reinterpret_cast<float*>(out));
  write_rotations(page, whole, rows, location.weight, still, defaults, out);
}

/// Out of line: in a loop over pages, the compiler sets up more than there are registers for.
HWY_NOINLINE HWY_FLATTEN void sample_page_at(const ClipData& clip, const Page& page, double time,
                                             PoseBlock* out) {
  const Location location = locate(clip, time);
  const Chunk chunk = find_chunk(clip, page, location.at);
  prefetch_chunk(chunk);
  sample_page(clip, page, chunk, location, out);
}

void sample_pose(const ClipData& clip, double time, PoseBlock* out) noexcept {
  if (HWY_LIKELY(clip.joint_page_count == 1)) return sample_page_at(clip, clip.pages[0], time, out);
  for (std::size_t page = 0; page < clip.joint_page_count; ++page) {
    sample_page_at(clip, clip.pages[page], time, out + page * kPageBlocks);
  }
}

HWY_INLINE void read_some(const ClipData& clip, const Page& page, const Location& location,
                          Range channels, RowValues& out) {
  if (channels.size() == 0) return;
  read_rows_at(clip, page, location.at, channels, out);
  if (location.crosses()) read_next_segment(clip, page, location.row, channels, out);
}

HWY_INLINE void sample_scalars(const ClipData& clip, const Page& page, const Location& location,
                               const Scalars& scalars, RowValues& rows, float* out) {
  const std::size_t first = page.rotation_channel_count;
  read_some(clip, page, location, {first + scalars.channels.first, first + scalars.channels.end},
            rows);
  add_scalars(page, scalars, rows.values.data(), location.weight, out);
}

HWY_FLATTEN void sample_blocks(const ClipData& clip, double time, std::size_t index, Range blocks,
                               PoseBlock* out) noexcept {
  const Page& page = clip.pages[index];
  const Location location = locate(clip, time);
  const PagePart part = part_of(page, blocks);
  const PoseBlock* defaults = clip.defaults_of(index) + blocks.first;
  PackedRotations still;
  write_unmoving(page, part, defaults, still, out);

  RowValues rows;
  sample_scalars(clip, page, location, part.scalars, rows, reinterpret_cast<float*>(out));
  read_some(clip, page, location, part.channels, rows);
  write_rotations(page, part, rows, location.weight, still, defaults, out);
}

HWY_FLATTEN void sample_tracks(const ClipData& clip, double time, std::size_t index, Range places,
                               float* out) noexcept {
  const Page& page = clip.pages[index];
  const Scalars scalars = scalars_at(page, places);
  write_constants(page, scalars, out);
  RowValues rows;
  sample_scalars(clip, page, locate(clip, time), scalars, rows, out);
}

/// Where a character's first page is read.
struct Start {
  Location location;
  Chunk chunk;
};

HWY_INLINE Start find_start(const SampleRequest& request) {
  const ClipData& clip = Access::data(request.clip);
  if (HWY_UNLIKELY(clip.joint_page_count == 0)) return {};
  const Location location = locate(clip, request.time);
  const Chunk chunk = find_chunk(clip, clip.pages[0], location.at);
  prefetch_chunk(chunk);
  prefetch_lines(clip.pages[0].masks, 5);
  return {location, chunk};
}

HWY_NOINLINE HWY_FLATTEN void sample_from(const Start& start, const SampleRequest& request) {
  const ClipData& clip = Access::data(request.clip);
  PoseBlock* out = Access::blocks(*request.out).data();
  if (HWY_UNLIKELY(clip.codec == Codec::kFirst))
    return codec1::kSamplePose(clip, request.time, out);
  if (HWY_UNLIKELY(clip.joint_page_count == 0)) return;
  sample_page(clip, clip.pages[0], start.chunk, start.location, out);
  for (std::size_t page = 1; page < clip.joint_page_count; ++page) {
    sample_page_at(clip, clip.pages[page], request.time, out + page * kPageBlocks);
  }
}

/// A crowd's poses and clips are seldom in the cache, and each address comes from the load before
/// it, so every step of that chain is started one character before it is needed.
HWY_FLATTEN void sample_crowd(std::span<const SampleRequest> requests) noexcept {
  const auto ahead = [&](std::size_t i) -> const SampleRequest& {
    return requests[std::min(i, requests.size() - 1)];
  };
  std::array<Start, 2> starts{find_start(requests[0])};
  for (std::size_t i = 0; i < requests.size(); ++i) {
    prefetch_lines(&Access::data(ahead(i + 3).clip), 2);
    hwy::Prefetch(ahead(i + 3).out);

    const ClipData& after_next = Access::data(ahead(i + 2).clip);
    hwy::Prefetch(after_next.runs.bytes);
    hwy::Prefetch(after_next.windows.bytes);
    hwy::Prefetch(after_next.chunk_offsets.bytes);
    hwy::Prefetch(after_next.pages.data());

    starts[(i + 1) % 2] = find_start(ahead(i + 1));
    sample_from(starts[i % 2], requests[i]);
  }
}

#include "anim/codec2/decoded.inc"

}  // namespace
}  // namespace tarsus::detail::codec2::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tarsus::detail::codec2 {

TARSUS_KERNEL(kSamplePose, sample_pose);
TARSUS_KERNEL(kSampleBlocks, sample_blocks);
TARSUS_KERNEL(kSampleTracks, sample_tracks);
TARSUS_KERNEL(kSampleCrowd, sample_crowd);
TARSUS_KERNEL(kDecodeRows, decode_rows);
TARSUS_KERNEL(kSampleDecoded, sample_decoded);

}  // namespace tarsus::detail::codec2

const std::array<const char*, tarsus::detail::kTargetCount>&
tarsus::detail::supported_targets() noexcept {
#if HWY_TARGETS == HWY_STATIC_TARGET
  const auto name = [](std::int64_t) -> const char* { return nullptr; };
#else
  const auto name = [](std::int64_t target) {
    const bool runs = (hwy::SupportedTargets() & HWY_TARGETS & ~HWY_STATIC_TARGET & target) != 0;
    return runs ? target_name(target) : nullptr;
  };
#endif
  static const std::array<const char*, kTargetCount> kNames{name(HWY_AVX3), name(HWY_AVX2),
                                                            name(HWY_SSE4), name(HWY_SSSE3),
                                                            target_name(HWY_STATIC_TARGET)};
  return kNames;
}
#endif
