#include "anim/archive/read_clip.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "anim/archive/reader.hpp"
#include "anim/locate.hpp"
#include "anim/pose_layout.hpp"
#include "core/concat.hpp"

namespace tarsus::detail {
namespace {

/// Keeps row and frame numbers well inside a signed 32-bit integer.
constexpr std::uint32_t kMaxRows = 1U << 24U;

void read_runs(Reader& in, ClipData& clip) {
  clip.row_count = in.value<std::uint32_t>("the row count");
  clip.run_count = in.value<std::uint32_t>("the run count");
  clip.runs = in.array<Run>(clip.run_count, "the runs");
  in.require(clip.row_count > 0 && clip.row_count <= kMaxRows, "the row count is out of range");
  in.require(clip.run_count > 0, "the clip has no run of frames");

  Run before{};
  std::uint32_t frames = 0;
  for (std::uint32_t i = 0; i < clip.run_count && in.ok(); ++i) {
    const Run run = clip.runs[i];
    const double span = run.end_time - before.end_time;
    const bool is_one_frame = clip.run_count == 1 && run.intervals == 0 && span == 0;
    in.require(
        is_one_frame || (run.intervals > 0 && span > 0 && std::isnormal(run.intervals / span)),
        "the times of a run do not increase");
    const std::uint64_t own_last = std::uint64_t{before.end_row} + run.intervals;
    const bool loops = i + 1 == clip.run_count && run.end_row == 0;
    in.require(loops || run.end_row == own_last || run.end_row == own_last + 1,
               "a run does not end on its last row or the next");
    in.require(own_last <= clip.row_count && run.end_row < clip.row_count,
               "a run has more frames than the clip has rows");
    frames += run.intervals;
    clip.end_frames.push_back(frames);
    before = run;
  }
  clip.duration = before.end_time;
  if (in.ok() && frames > 0) clip.first_rate = clip.runs[0].intervals / clip.runs[0].end_time;
}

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

void read_rotations(Reader& in, PageExtent extent, Page& page) {
  page.block_count = static_cast<std::uint16_t>(groups_of(kLanes, extent.joints));
  page.masks = in.array<BlockMasks>(page.block_count, "a page's masks");
  std::size_t words = 0;
  for (std::size_t block = 0; block < page.block_count && in.ok(); ++block) {
    const BlockMasks masks = page.masks[block];
    const std::size_t joints = std::min(kLanes, extent.joints - block * kLanes);
    in.require(masks.origin >> joints == 0, "a rotation belongs to no joint");
    in.require(((masks.axes | masks.x | masks.y | masks.z | masks.w) & ~masks.origin) == 0,
               "a rotation has channels or axes but no origin");
    words += masks.word_count();
    page.rotation_channel_count += static_cast<std::uint16_t>(masks.channel_count());
  }
  page.words = in.array<std::uint32_t>(words, "a page's origins and axes").bytes;
}

Page read_page(Reader& in, PageExtent extent) {
  Page page;
  read_rotations(in, extent, page);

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
    in.require(page.units[i] <= kMaxRotationUnit, "a rotation's unit is too large");
  }
  return page;
}

void read_pages(Reader& in, std::size_t joints, ClipData& clip) {
  for (std::size_t first = 0; first < joints && in.ok(); first += kPageJoints) {
    clip.pages.push_back(read_page(in, {std::min(kPageJoints, joints - first), 0}));
  }
  clip.joint_page_count = static_cast<std::uint32_t>(clip.pages.size());
  const std::size_t tracks = clip.track_names.size();
  for (std::size_t first = 0; first < tracks && in.ok(); first += kPageValues) {
    clip.pages.push_back(read_page(in, {0, std::min(kPageValues, tracks - first)}));
  }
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

Box read_bounds(Reader& in) {
  const auto box = in.value<Box>("the clip's bounds");
  const Box everything{Box{}.high, Box{}.low};
  in.require(everything.contains(box.low) && everything.contains(box.high) && box.contains(box.low),
             "the clip's bounds are inside out, or not finite");
  return box;
}

constexpr std::array<PoseBlock, kPageBlocks> kIdentityPage = [] {
  std::array<PoseBlock, kPageBlocks> page{};
  for (std::size_t slot = 0; slot < kPageJoints; ++slot) {
    write_lane(page[slot / kLanes], slot % kLanes, {});
  }
  return page;
}();

}  // namespace

Result<ClipData> read_clip(const Section& section, const SkeletonData& skeleton) {
  Reader in(section);
  Allocator* const allocator = skeleton.rest.get_allocator().source;
  ClipData clip{.pages = Buffer<Page>(allocator),
                .skeleton = &skeleton,
                .track_names = Buffer<std::string_view>(allocator),
                .end_frames = Buffer<std::uint32_t>(allocator)};
  clip.size_bytes = section.size_in_file();
  clip.name = in.text("the clip's name");
  if (const auto codec = in.value<std::uint16_t>("the codec's number"); codec != kCodec) {
    in.fail(concat("the clip uses codec ", codec, ", which needs a newer Tarsus"),
            ErrorCode::kUnsupported);
  }
  const auto flags = in.value<std::uint8_t>("the clip's flags");
  in.require(flags <= (kHoldsFlag | kAdditiveFlag | kBoundsFlag), "the clip has an unknown flag");
  clip.holds = (flags & kHoldsFlag) != 0;
  clip.is_additive = (flags & kAdditiveFlag) != 0;
  clip.defaults = clip.is_additive ? kIdentityPage.data() : skeleton.rest.data();
  const auto tracks = in.value<std::uint16_t>("the track count");
  while (clip.track_names.size() < tracks && in.ok()) {
    clip.track_names.push_back(in.text("a track's name"));
  }
  read_runs(in, clip);
  read_pages(in, skeleton.joints.size(), clip);
  read_chunks(in, read_windows(in, clip), clip);
  if ((flags & kBoundsFlag) != 0) clip.bounds = read_bounds(in);
  if (auto read = in.finish(); !read) return failure(read.error());
  return clip;
}

}  // namespace tarsus::detail
