// Codec 1's kernels, compiled once for each instruction set: foreach_target.h includes this again.

#include <algorithm>
#include <array>
#include <bit>

#include "anim/codec1/format.hpp"
#include "anim/kernels.hpp"
#include "anim/kernels/tables.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "anim/codec1/sample.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tarsus::detail::codec1::HWY_NAMESPACE {
namespace {

// clang-format off
#include "anim/kernels/vectors.inc"
#include "anim/kernels/unpack.inc"
#include "anim/codec1/channels.inc"
#include "anim/codec1/rotations.inc"
// clang-format on

HWY_INLINE void write_scalars(const Page& page, const Scalars& scalars, const float* values,
                              float* out) {
  write_constants(page, scalars, out);
  add_channels(page, scalars, out, [&](std::size_t i) { return values[i]; });
}

/// Out of line: in the loop over pages, the compiler sets up more than there are registers for.
HWY_NOINLINE HWY_FLATTEN void sample_page(const ClipData& clip, std::size_t index,
                                          const Location& location, PoseBlock* out) {
  const Page& page = clip.pages[index];
  ChannelValues scratch;
  float* values = scratch.values.data();
  read_channels(clip, index, location, 0, page.channel_count, values);
  write_blocks(page, {0, page.block_count}, page.words, values, clip.defaults_of(index), out);
  write_scalars(page, all_scalars(page), values + page.rotation_channel_count,
                reinterpret_cast<float*>(out));
}

HWY_FLATTEN void sample_pose(const ClipData& clip, double time, PoseBlock* out) noexcept {
  const Location location = locate(clip, time);
  for (std::size_t page = 0; page < clip.joint_page_count; ++page) {
    sample_page(clip, page, location, out + page * kPageBlocks);
  }
}

HWY_FLATTEN void sample_blocks(const ClipData& clip, double time, std::size_t index, Range blocks,
                               PoseBlock* out) noexcept {
  const Page& page = clip.pages[index];
  const Unaligned<BlockMasks> masks{page.masks};
  const std::uint8_t* words = page.words;
  std::size_t first = 0;
  for (std::size_t block = 0; block < blocks.first; ++block) {
    words += 4 * masks[block].word_count();
    first += masks[block].channel_count();
  }
  std::size_t count = 0;
  for (std::size_t block = blocks.first; block < blocks.end; ++block) {
    count += masks[block].channel_count();
  }
  const Scalars scalars =
      scalars_at(page, {blocks.first * kBlockValues, blocks.end * kBlockValues});

  const Location location = locate(clip, time);
  ChannelValues scratch;
  float* values = scratch.values.data();
  read_channels(clip, index, location, first, count, values);
  read_channels(clip, index, location, page.rotation_channel_count + scalars.channels.first,
                scalars.channels.size(), values + count);
  write_blocks(page, blocks, words, values, clip.defaults_of(index) + blocks.first, out);
  write_scalars(page, scalars, values + count, reinterpret_cast<float*>(out));
}

HWY_FLATTEN void sample_tracks(const ClipData& clip, double time, std::size_t index, Range places,
                               float* out) noexcept {
  const Page& page = clip.pages[index];
  const Scalars scalars = scalars_at(page, places);
  ChannelValues scratch;
  read_channels(clip, index, locate(clip, time), scalars.channels.first, scalars.channels.size(),
                scratch.values.data());
  write_scalars(page, scalars, scratch.values.data(), out);
}

}  // namespace
}  // namespace tarsus::detail::codec1::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tarsus::detail::codec1 {

TARSUS_KERNEL(kSamplePose, sample_pose);
TARSUS_KERNEL(kSampleBlocks, sample_blocks);
TARSUS_KERNEL(kSampleTracks, sample_tracks);

}  // namespace tarsus::detail::codec1
#endif
