#include "bake/compress/clip_encoder.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "bake/compress/budget.hpp"
#include "bake/compress/segment_encoder.hpp"
#include "bake/compress/verifier.hpp"
#include "tarsus/anim/format.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/scene/frames.hpp"

namespace tarsus::detail {
namespace {

/// Additive scales multiply, so none can raise a base of zero.
Result<void> check_base_scales(const Motion& motion) {
  for (std::size_t slot = 0; slot < motion.rig->size(); ++slot) {
    const RigJoint& joint = motion.rig->joints[slot];
    const std::optional<Curve>& scale = motion.curves_of(slot).scale;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (motion.base_of(slot).scale[axis] != 0) continue;
      if ((scale ? range_of(*scale, 3, axis).farthest_from(0) : joint.rest.scale[axis]) == 0)
        continue;
      return failure(ErrorCode::kBadInput, "joint '" + motion.scene->joints[joint.index].name +
                                               "' has a scale of zero in the additive base but not "
                                               "in the clip; choose a base in which it shows");
    }
  }
  return {};
}

/// Plays the clip as a user's program does, at each row and half-way to the next. That checks the
/// margins for rounding, and the bytes. Empty if any bound is broken.
std::optional<ClipReport> verify(const Job& job, const Timeline& timeline,
                                 const EncodedRows& proved, Verifier& verifier) {
  ClipReport report{.name = job.clip->name, .max_track_error = proved.track_error};
  WorstError worst = proved.worst;
  MotionReader reader(job);
  const std::span<const RowTime> rows = timeline.rows;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (int half = 0; half < (rows[row].leads_on ? 2 : 1); ++half) {
      const double time = (rows[row].time + rows[row + half].time) / 2;
      const PoseError error = verifier.error_at(time, reader.read(time));
      if (!error.is_within) return std::nullopt;
      worst.raise({error.metres, error.slot, time});
      report.max_track_error = std::max(report.max_track_error, error.tracks);
      report.max_error_between_frames =
          std::max(report.max_error_between_frames, half * error.metres);
    }
  }
  report.max_error = std::max(worst.metres, job.budget.still_error);
  report.worst_joint =
      job.rig->size() > 0 ? static_cast<int>(job.rig->joints[worst.slot].index) : 0;
  report.worst_time = worst.time;
  return report;
}

/// The next round length, to the bit as its text reads back.
double next_round_length(double metres) {
  const double round = next_round_number(metres).value;
  return parse_length(format_length(round)).value_or(round);
}

class ClipEncoder {
 public:
  ClipEncoder(const Motion& motion, const CompressOptions& options, const Frames& frames,
              const std::function<void(double)>& on_progress)
      : motion_(motion),
        options_(&options),
        on_progress_(&on_progress),
        survey_(survey_motion(motion, frames.times)),
        planner_(motion, survey_, options) {
    const auto own = options.clip_errors.find(motion.clip->name);
    is_asked_ = own != options.clip_errors.end() || options.error;
    wanted_ = own != options.clip_errors.end() ? own->second
                                               : options.error.value_or(options.default_error);
  }

  Result<EncodedClip> encode() const {
    if (auto checked = planner_.check_tracks(); !checked) return failure(checked.error());
    Request request{.error = wanted_};
    for (int failures = 0; loosen(request); ++failures) {
      // The second attempt keeps nearly every channel.
      for (const double still_fraction : {0.95, 0.05}) {
        Result<std::optional<EncodedClip>> clip = attempt(request, still_fraction);
        if (!clip) return failure(clip.error());
        if (!*clip) continue;
        if (request.joint_factor > 1 || (is_asked_ && request.error > wanted_)) {
          (*clip)->needed_factor = std::max(request.joint_factor, request.error / wanted_);
        }
        return std::move(**clip);
      }
      // The next round error will nearly always do. If several do not, the steps grow.
      const double step = failures < 4 ? 1 : failures / 2.0;
      const bool has_own = !options_->joint_errors.empty();
      request = {next_round_length(request.error * step),
                 has_own ? next_round_number(request.joint_factor * step).value : 1};
    }
    return failure(ErrorCode::kNoSolution, "single precision cannot hold its poses within " +
                                               format_length(wanted_) +
                                               ", nor within any other error; check the unit");
  }

 private:
  /// Raises the errors to the first round ones that floats can meet. False if there are none.
  bool loosen(Request& request) const {
    while (request.error <= kLargestLength) {
      const auto [common, own] = planner_.shortfalls(request);
      if (common <= 1 && own <= 1) return true;
      if (!(std::max(common, own) < 1e20)) return false;
      if (common > 1) request.error = next_round_length(request.error * common);
      if (own > 1) request.joint_factor = next_round_number(request.joint_factor * own).value;
    }
    return false;
  }

  /// Empty if the bound is not met. If rounding is to blame, the request becomes cautious.
  [[nodiscard]] Result<std::optional<EncodedClip>> attempt(Request& request,
                                                           double still_fraction) const {
    const Job job{motion_, &survey_, planner_.allocate(request), settings_for(options_->effort),
                  options_->is_for_download};
    const Result<Timeline> timeline = make_timeline(job, options_->rate);
    if (!timeline) return failure(timeline.error());
    const Layout layout = choose_layout(job, *timeline, still_fraction);
    std::optional<EncodedRows> rows = encode_rows(job, *timeline, layout, [&](std::size_t done) {
      (*on_progress_)(static_cast<double>(done) / static_cast<double>(timeline->rows.size()));
    });
    if (!rows) return std::nullopt;
    if (rows->payload.size() > std::numeric_limits<std::int32_t>::max()) {
      return failure(ErrorCode::kLimit, "it needs more than the 2 GiB that a clip may have");
    }
    Verifier verifier(job);
    if (auto loaded = verifier.load(rows->payload); !loaded) return failure(loaded.error());
    std::optional<ClipReport> report = verify(job, *timeline, *rows, verifier);
    request.is_cautious = !report;
    if (!report) return std::nullopt;

    report->error_bound = request.error;
    for (const Allowance& joint : job.budget.joints) {
      report->error_bound = std::max(report->error_bound, joint.bound);
    }
    for (const Allowance& track : job.budget.tracks) {
      report->track_error_bound = std::max(report->track_error_bound, track.bound);
    }
    report->is_loosened = request.error > wanted_;
    report->frames = verifier.clip().frame_count();
    report->raw_bytes = report->frames * (40 * job.rig->size() + 4 * job.clip->tracks.size());
    report->rows = timeline->rows.size();
    if (!options_->is_for_download) {
      append_bounds(measure_bounds(*job.rig, timeline->rows, report->error_bound, verifier),
                    *job.clip, rows->payload);
    }
    report->bytes = Section{kClipTag, rows->payload}.size_in_file();
    return EncodedClip{std::move(rows->payload), *report, timeline->runs.back().end_time};
  }

  Motion motion_;
  const CompressOptions* options_;
  const std::function<void(double)>* on_progress_;
  Survey survey_;
  BudgetPlanner planner_;
  double wanted_ = 0;
  bool is_asked_ = false;
};

}  // namespace

Result<EncodedClip> encode_clip(const Motion& motion, const CompressOptions& options,
                                const std::function<void(double)>& on_progress) {
  if (auto checked = check_base_scales(motion); !checked) return failure(checked.error());
  // A rate that is given may be too low to see all of the motion.
  Result<Frames> frames = frames_of(*motion.clip);
  if (!frames) frames = frames_of(*motion.clip, options.rate);
  if (!frames) return failure(frames.error());
  return ClipEncoder(motion, options, *frames, on_progress).encode();
}

}  // namespace tarsus::detail
