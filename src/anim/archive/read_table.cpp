#include "anim/archive/read_table.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "anim/codec1/format.hpp"
#include "anim/table.hpp"
#include "tarsus/anim/codec2.hpp"

namespace tarsus::detail {
namespace {

/// What one page may write to: its joints' translations and scales, or its tracks.
struct PageExtent {
  std::size_t joints;
  std::size_t tracks;

  [[nodiscard]] bool has(std::size_t place) const {
    if (joints == 0) return place < tracks;
    const std::size_t slot = place / kBlockValues * kLanes + place % kLanes;
    return slot < joints && place % kBlockValues >= kTranslation * kLanes;
  }
};

Unaligned<std::uint16_t> read_places(Reader& in, std::size_t count, PageExtent extent) {
  const auto places = in.array<std::uint16_t>(count, "a page's places");
  for (std::size_t i = 0; i < count && in.ok(); ++i) {
    in.require(extent.has(places[i]), "a value belongs to no joint or track of its page");
    in.require(i == 0 || places[i] > places[i - 1], "a page's places do not ascend");
  }
  return places;
}

/// Whether a mask names only joints that there are, of a list of `count` from `first` on.
bool fits(unsigned mask, std::size_t first, std::size_t count) {
  return mask >> std::min(kLanes, count - first) == 0;
}

/// Each returns how many words of origins and axes follow.
std::size_t read_codec1_masks(Reader& in, std::size_t joints, Page& page) {
  const auto blocks = in.array<codec1::BlockMasks>(page.block_count, "a page's masks");
  page.masks = blocks.bytes;
  std::size_t words = 0;
  for (std::size_t block = 0; block < page.block_count && in.ok(); ++block) {
    const codec1::BlockMasks masks = blocks[block];
    in.require(fits(masks.origin, block * kLanes, joints), "a rotation belongs to no joint");
    in.require(((masks.axes | masks.x | masks.y | masks.z | masks.w) & ~masks.origin) == 0,
               "a rotation has channels or axes but no origin");
    words += masks.word_count();
    page.rotation_channel_count += static_cast<std::uint16_t>(masks.channel_count());
  }
  return words;
}

std::size_t read_codec2_masks(Reader& in, std::size_t joints, Page& page) {
  const auto blocks = in.array<codec2::BlockMasks>(page.block_count, "a page's masks");
  page.masks = blocks.bytes;
  for (std::size_t block = 0; block < page.block_count && in.ok(); ++block) {
    const auto [moving, still] = blocks[block];
    in.require(fits(moving | still, block * kLanes, joints), "a rotation belongs to no joint");
    in.require((moving & still) == 0, "a rotation both moves and is constant");
    page.moving_count += static_cast<std::uint8_t>(std::popcount(moving));
    page.still_count += static_cast<std::uint8_t>(std::popcount(still));
  }
  const std::size_t group_count = groups_of(kLanes, page.moving_count);
  const auto groups = in.array<codec2::GroupMasks>(group_count, "a page's masks");
  std::size_t words = std::size_t{2} * (page.moving_count + page.still_count);
  for (std::size_t group = 0; group < group_count && in.ok(); ++group) {
    const codec2::GroupMasks masks = groups[group];
    in.require(fits(masks.x | masks.y | masks.z | masks.axes, group * kLanes, page.moving_count),
               "a rotation has channels or axes but no origin");
    words += std::popcount(masks.axes);
    page.rotation_channel_count += static_cast<std::uint16_t>(masks.channel_count());
  }
  return words;
}

Page read_page(Reader& in, Codec codec, PageExtent extent) {
  const bool is_first = codec == Codec::kFirst;
  Page page{.block_count = static_cast<std::uint16_t>(groups_of(kLanes, extent.joints))};
  const std::size_t words =
      (is_first ? read_codec1_masks : read_codec2_masks)(in, extent.joints, page);
  page.words = in.array<std::uint32_t>(words, "a page's origins and axes").bytes;

  page.constant_count = in.value<std::uint16_t>("a page's constant count");
  page.constant_places = read_places(in, page.constant_count, extent);
  page.constants = in.array<float>(page.constant_count, "a page's constants");
  for (std::size_t i = 0; i < page.constant_count && in.ok(); ++i) {
    in.require(std::isfinite(page.constants[i]), "a constant is not finite");
  }

  // Places ascend and stay inside the page, so it has at most kPageValues channels.
  const auto scalar_count = in.value<std::uint16_t>("a page's channel count");
  page.channel_places = read_places(in, scalar_count, extent);
  page.channel_count = static_cast<std::uint16_t>(page.rotation_channel_count + scalar_count);
  page.units = in.array<std::uint8_t>(page.channel_count, "a page's units").bytes;
  for (std::size_t i = 0; i < page.rotation_channel_count && in.ok(); ++i) {
    in.require(page.units[i] <= (is_first ? codec1::kMaxRotationUnit : codec2::kMaxRotationUnit),
               "a rotation's unit is too large");
  }
  return page;
}

void read_pages(Reader& in, std::size_t joints, ClipData& clip) {
  for (std::size_t first = 0; first < joints && in.ok(); first += kPageJoints) {
    clip.pages.push_back(read_page(in, clip.codec, {std::min(kPageJoints, joints - first), 0}));
  }
  clip.joint_page_count = static_cast<std::uint16_t>(clip.pages.size());
  const std::size_t tracks = clip.track_names.size();
  for (std::size_t first = 0; first < tracks && in.ok(); first += kPageValues) {
    clip.pages.push_back(read_page(in, clip.codec, {0, std::min(kPageValues, tracks - first)}));
  }
  for (Page& page : clip.pages) page.index = clip.page_count++;
}

/// Returns the number of segments.
std::uint32_t read_windows(Reader& in, ClipData& clip) {
  const std::size_t count = groups_of(kWindowRows, clip.row_count);
  clip.windows = in.array<Window>(count, "the windows");
  std::uint32_t segments = 0;
  for (std::size_t i = 0; i < count && in.ok(); ++i) {
    const Window window = clip.windows[i];
    const std::size_t rows = std::min(kWindowRows, clip.row_count - i * kWindowRows);
    in.require((window.starts() & 1U) != 0, "a window does not start with a segment");
    in.require(window.starts() >> (rows - 1) <= 1, "a segment starts after the last row");
    in.require(window.first_segment == segments, "a window miscounts the segments before it");
    segments += std::popcount(window.starts());
  }
  return segments;
}

void check_chunk(Reader& in, const ClipData& clip, SegmentRow segment, std::size_t page) {
  const std::size_t index = segment.segment * clip.pages.size() + page;
  const std::size_t channels = clip.pages[page].channel_count;
  const std::uint8_t* shapes = in.array<std::uint8_t>(channels * kCurveBytes, "a chunk").bytes;
  if (!in.ok()) return;
  const std::size_t bits =
      std::accumulate(shapes, shapes + channels, std::size_t{0},
                      [](std::size_t sum, int shape) { return sum + (shape & 0xF); });
  const std::size_t row_bytes = groups_of(8, bits) * segment.row_count;
  const std::uint8_t* end = in.array<std::uint8_t>(row_bytes, "a chunk's rows").bytes;
  if (!in.ok()) return;
  in.require(
      clip.chunk_offsets[index + 1] == static_cast<std::size_t>(end + row_bytes - clip.chunks),
      "a chunk's size disagrees with its widths");
}

void read_chunks(Reader& in, std::uint32_t segments, ClipData& clip) {
  clip.chunk_offsets =
      in.array<std::uint32_t>(std::uint64_t{segments} * clip.pages.size() + 1, "the chunk offsets");
  clip.chunks = in.array<std::uint8_t>(0, "the chunks").bytes;
  if (!in.ok() || !in.require(clip.chunk_offsets[0] == 0, "the first chunk is misplaced")) return;
  for (std::uint32_t row = 0; row < clip.row_count && in.ok();) {
    const SegmentRow segment = find_segment(clip, row);
    for (std::size_t page = 0; page < clip.pages.size(); ++page) {
      check_chunk(in, clip, segment, page);
    }
    row += segment.row_count;
  }
}

}  // namespace

void read_table(Reader& in, ClipData& clip) {
  read_pages(in, clip.skeleton->joints.size(), clip);
  read_chunks(in, read_windows(in, clip), clip);
}

}  // namespace tarsus::detail
