#include "anim/archive/read_clip.hpp"

#include <cmath>
#include <string>

#include "anim/archive/read_table.hpp"
#include "anim/pose_layout.hpp"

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
    clip.frames.push_back({run.end_time, frames});
    before = run;
  }
  clip.duration = before.end_time;
  if (in.ok() && frames > 0) clip.first_rate = clip.runs[0].intervals / clip.runs[0].end_time;
}

/// Replaces the frames that the runs gave.
void read_frames(Reader& in, ClipData& clip) {
  clip.frames.clear();
  FrameRun before{};
  for (auto left = in.value<std::uint32_t>("the count of frames"); left > 0 && in.ok(); --left) {
    const auto end_time = in.value<double>("the frames");
    const auto intervals = in.value<std::uint32_t>("the frames");
    in.require(end_time > before.end_time && intervals > 0,
               "the times of the frames do not increase");
    in.require(intervals < kMaxRows - before.end_frame, "the clip has too many frames");
    before = clip.frames.emplace_back(FrameRun{end_time, before.end_frame + intervals});
  }
  in.require(!clip.frames.empty() && before.end_time == clip.duration,
             "the last frame is not at the clip's end");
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
                .frames = Buffer<FrameRun>(allocator)};
  clip.size_bytes = section.size_in_file();
  clip.name = in.text("the clip's name");
  const auto codec = in.value<std::uint16_t>("the codec's number");
  if (codec != 1 && codec != 2) {
    in.fail("the clip uses codec " + std::to_string(codec) + ", which needs a newer Tarsus",
            ErrorCode::kUnsupported);
  }
  clip.codec = codec == 1 ? Codec::kFirst : Codec::kSecond;
  const auto flags = in.value<std::uint8_t>("the clip's flags");
  in.require(flags <= (kHoldsFlag | kAdditiveFlag | kBoundsFlag | kFramesFlag),
             "the clip has an unknown flag");
  clip.holds = (flags & kHoldsFlag) != 0;
  clip.is_additive = (flags & kAdditiveFlag) != 0;
  clip.defaults = clip.is_additive ? kIdentityPage.data() : skeleton.rest.data();
  const auto tracks = in.value<std::uint16_t>("the track count");
  while (clip.track_names.size() < tracks && in.ok()) {
    clip.track_names.push_back(in.text("a track's name"));
  }
  read_runs(in, clip);
  if ((flags & kFramesFlag) != 0) read_frames(in, clip);
  read_table(in, clip);
  if ((flags & kBoundsFlag) != 0) clip.bounds = read_bounds(in);
  if (auto read = in.finish(); !read) return failure(read.error());
  return clip;
}

}  // namespace tarsus::detail
