#include "bake/compress/clip_encoder.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "anim/archive/container.hpp"
#include "bake/compress/bounds.hpp"
#include "bake/compress/tracks.hpp"
#include "bake/compress/window_encoder.hpp"

namespace tarsus::detail {
namespace {

/// A clip loops if its last frame is within this share of the error of its first.
constexpr double kLoopShare = 0.25;

/// How a clip ends.
struct Ending {
  /// Whether the last frame shows the first row, so that a loop closes to the bit.
  bool loops = false;
  /// If so, whether the last row is still stored for the frames before it to glide to. It must be
  /// after a full turn, where the first row has the opposite sign.
  bool keeps_last_row = true;
  /// The metres between the first frame and the last, which the first row has to leave room for.
  double gap = 0;
};

Ending find_ending(const Job& job, const Timeline& timeline, const Survey& survey) {
  if (timeline.frames.size() < 2) return {};
  MotionReader reader = job.reader();
  const SourcePose first = reader.read(timeline.rows.front());
  const SourcePose& last = reader.read(timeline.rows.back());
  for (std::size_t i = 0; i < first.tracks.size(); ++i) {
    if (std::abs(first.tracks[i] - last.tracks[i]) > kLoopShare * job.track_error) return {};
  }
  Ending ending{true, false, 0};
  for (std::size_t slot = 0; slot < job.rig->size(); ++slot) {
    const Affine apart = first.model[slot] - last.model[slot];
    ending.gap = std::max(ending.gap, std::sqrt(job.rig->joints[slot].squared_error(apart)));
    ending.keeps_last_row = ending.keeps_last_row || survey.joints[slot].ends_negated;
  }
  return ending.gap <= kLoopShare * job.error ? ending : Ending{};
}

std::optional<std::vector<std::byte>> encode_rows(const Job& job, const Timeline& timeline,
                                                  const Ending& ending, const Layout& layout,
                                                  const std::function<void(std::size_t)>& on_rows) {
  const std::size_t row_count = timeline.rows.size() - (ending.keeps_last_row ? 0 : 1);
  ClipWriter writer(*job.clip, layout);
  WindowEncoder encoder(job, layout);
  MotionReader reader = job.reader();
  std::vector<Row> rows;
  for (std::size_t first = 0; first < row_count; first += kWindowRows) {
    rows.resize(std::min(kWindowRows, row_count - first));
    for (std::size_t i = 0; i < rows.size(); ++i) {
      rows[i].assign(layout, reader.read(timeline.rows[first + i]), job.error);
    }
    if (first == 0) {
      rows[0].limit -= ending.gap;
      if (ending.loops) rows[0].track_share = 1 - kLoopShare;
    }
    const std::optional<std::vector<Segment>> segments = encoder.encode(rows);
    if (!segments) return std::nullopt;
    for (const Segment& segment : *segments) writer.add(segment);
    on_rows(first + rows.size());
  }
  std::vector<Run> runs = timeline.runs;
  if (ending.loops) runs.back().end_row = 0;
  return writer.finish(runs, timeline.holds);
}

/// Additive scales multiply, so none can raise a base of zero.
Result<void> check_base_scales(const Job& job, const Survey& survey) {
  for (std::size_t slot = 0; slot < job.rig->size(); ++slot) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const bool grows = survey.joints[slot].ranges[kScale + axis].farthest_from(0) > 0;
      if (job.base_of(slot).scale[axis] != 0 || !grows) continue;
      return failure(ErrorCode::kBadInput, "joint '" +
                                               job.scene->joints[job.rig->joints[slot].index].name +
                                               "' has a scale of zero in the additive base but not "
                                               "in the clip; choose a base in which it shows");
    }
  }
  return {};
}

/// Empty if any bound is broken.
std::optional<ClipReport> verify(const Job& job, std::span<const double> frames, Meter& meter) {
  ClipReport report{
      .name = job.clip->name,
      .frames = frames.size(),
      .raw_bytes = frames.size() * (40 * job.rig->size() + 4 * job.clip->tracks.size()),
      .error_bound = job.error};
  MotionReader reader = job.reader();
  for (std::size_t frame = 0; frame < frames.size(); ++frame) {
    const PoseError error = meter.error_at(frames[frame], reader.read(frames[frame]));
    report.max_track_error = std::max(report.max_track_error, error.tracks);
    if (!(error.metres <= job.error && error.tracks <= job.track_error)) return std::nullopt;
    if (error.plain_metres > report.max_error) {
      report.max_error = error.plain_metres;
      report.worst_joint = static_cast<int>(error.joint);
      report.worst_time = frames[frame];
    }
    if (frame + 1 == frames.size()) break;
    const double between = (frames[frame] + frames[frame + 1]) / 2;
    report.max_error_between_frames =
        std::max(report.max_error_between_frames,
                 meter.error_at(between, reader.read(between)).plain_metres);
  }
  return report;
}

}  // namespace

double error_floor(const Job& job, const Timeline& timeline) {
  Meter meter(job);
  MotionReader reader = job.reader();
  double rounding = 0;
  for (std::size_t row = 0; row < timeline.rows.size(); row += kRoundingStride) {
    rounding = std::max(rounding, meter.rounding_error(reader.read(timeline.rows[row])));
  }
  return rounding;
}

Result<EncodedClip> encode_clip(const Job& job, const Timeline& timeline,
                                const std::function<void(std::size_t)>& on_rows) {
  const Survey survey = survey_motion(job, timeline.rows);
  if (auto checked = check_tracks(job, survey); !checked) return failure(checked.error());
  if (auto checked = check_base_scales(job, survey); !checked) return failure(checked.error());
  const Ending ending = find_ending(job, timeline, survey);

  // The second layout is for when rounding leaves no room for what the first leaves out.
  for (const double still_share : {0.85, 0.05}) {
    const Layout layout = choose_layout(job, survey, still_share);
    std::optional<std::vector<std::byte>> payload =
        encode_rows(job, timeline, ending, layout, on_rows);
    if (!payload) continue;
    if (payload->size() > std::numeric_limits<std::int32_t>::max()) {
      return failure(ErrorCode::kLimit, "it needs more than the 2 GiB that a clip may have");
    }
    Meter meter(job);
    if (auto loaded = meter.load(*payload); !loaded) return failure(loaded.error());
    if (std::optional<ClipReport> report = verify(job, timeline.frames, meter)) {
      append_bounds(measure_bounds(job, timeline.frames, meter), *job.clip, *payload);
      report->bytes = Section{kClipTag, *payload}.size_in_file();
      return EncodedClip{std::move(*payload), *report, timeline.runs.back().end_time};
    }
  }
  return failure(ErrorCode::kNoSolution, "single precision cannot meet the error");
}

}  // namespace tarsus::detail
