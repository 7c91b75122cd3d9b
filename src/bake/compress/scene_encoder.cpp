#include "bake/compress/scene_encoder.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "bake/compress/round_number.hpp"
#include "bake/compress/strictness.hpp"
#include "bake/number_text.hpp"
#include "core/units.hpp"

namespace tarsus::detail {
namespace {

/// The next round length, to the bit as its text reads back.
double next_round_length(double metres) {
  const double round = next_round_number(metres).value;
  return parse_length(format_length(round)).value_or(round);
}

struct ClipFailure {
  std::size_t clip;
  Error error;
};

class SceneEncoder {
 public:
  SceneEncoder(const Scene& scene, const Rig& rig, const CompressOptions& options,
               std::vector<Timeline> timelines)
      : scene_(&scene),
        strictness_(scene, rig, options),
        options_(&options),
        timelines_(std::move(timelines)) {}

  [[nodiscard]] Result<std::vector<EncodedClip>> encode() const {
    std::vector<double> floors(timelines_.size());
    run_parallel(options_->parallel_for, floors.size(), [&](std::size_t clip) {
      const Job asked = job(clip, options_->error);
      floors[clip] = error_floor(asked, timelines_[clip]) * (options_->error / asked.error);
    });
    const auto highest = std::ranges::max_element(floors);
    if (*highest > options_->error) return failure(too_fine(highest - floors.begin(), *highest));

    auto clips = encode_all(options_->error, options_->on_progress);
    if (clips) return std::move(*clips);
    const auto& [clip, error] = clips.error();
    return failure(error.code() == ErrorCode::kNoSolution ? too_fine(clip, options_->error)
                                                          : in_clip(clip, error));
  }

 private:
  /// The bounds of named clips and joints keep their ratio to `error`.
  [[nodiscard]] Job job(std::size_t clip, double error) const {
    const auto& [loosest, rig] = strictness_.of(clip);
    const double own = loosest == options_->error ? error : loosest * (error / options_->error);
    return {scene_, &scene_->clips[clip],  &rig,
            own,    options_->track_error, settings_for(options_->effort)};
  }

  [[nodiscard]] Error in_clip(std::size_t clip, const Error& error) const {
    return error.at("clip '" + scene_->clips[clip].name + "'");
  }

  [[nodiscard]] tl::expected<std::vector<EncodedClip>, ClipFailure> encode_all(
      double error, const std::function<void(double)>& progress) const {
    const auto rows_of = [&](std::size_t clip) { return timelines_[clip].rows.size(); };
    // The longest first, so that the threads finish together.
    std::vector<std::size_t> order(timelines_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), rows_of);
    double total = 0;
    for (const std::size_t clip : order) total += static_cast<double>(rows_of(clip));

    std::vector<Result<EncodedClip>> results(order.size());
    std::atomic<std::size_t> done = 0;
    // Only the first failure in `order` is reported, so whatever comes after one can be skipped.
    std::atomic<std::size_t> failed = order.size();
    run_parallel(options_->parallel_for, order.size(), [&](std::size_t i) {
      if (i > failed) return;
      const std::size_t clip = order[i];
      std::size_t reported = 0;
      const auto report = [&](std::size_t rows) {
        if (!progress || rows <= reported) return;
        progress(static_cast<double>(done += rows - reported) / total);
        reported = rows;
      };
      results[clip] = encode_clip(job(clip, error), timelines_[clip], report);
      report(rows_of(clip));
      if (!results[clip]) failed = i;
    });

    for (const std::size_t clip : order) {
      if (!results[clip]) return tl::make_unexpected(ClipFailure{clip, results[clip].error()});
    }
    std::vector<EncodedClip> clips;
    clips.reserve(results.size());
    for (Result<EncodedClip>& result : results) clips.push_back(std::move(*result));
    return clips;
  }

  /// Tries round errors above `error`, on the hardest clip so far and then on all, until one works.
  [[nodiscard]] Error too_fine(std::size_t clip, double error) const {
    const auto refuse = [&](const std::string& advice) {
      return in_clip(clip,
                     {ErrorCode::kNoSolution, "single precision cannot hold its poses within " +
                                                  format_length(options_->error) + advice});
    };
    for (std::size_t hardest = clip; error < kLargestLength;) {
      error = next_round_length(error);
      const auto alone = encode_clip(job(hardest, error), timelines_[hardest], [](std::size_t) {});
      if (!alone && alone.error().code() == ErrorCode::kNoSolution) continue;
      if (!alone) return in_clip(hardest, alone.error());
      if (timelines_.size() > 1) {
        if (const auto all = encode_all(error, {}); !all) {
          hardest = all.error().clip;
          continue;
        }
      }
      if (!options_->clip_errors.empty() || !options_->joint_errors.empty()) {
        return refuse(
            " and the errors of the clips and joints that have their own; they work if all are " +
            to_text(error / options_->error) + " times as large");
      }
      return refuse("; the smallest error that works is " + format_length(error));
    }
    return refuse(", nor within any other error; check the unit");
  }

  const Scene* scene_;
  Strictness strictness_;
  const CompressOptions* options_;
  std::vector<Timeline> timelines_;
};

}  // namespace

Result<std::vector<EncodedClip>> encode_clips(const Scene& scene, const Rig& rig,
                                              const CompressOptions& options) {
  if (scene.clips.empty()) {
    if (options.on_progress) options.on_progress(1);
    return {};
  }
  std::vector<Timeline> timelines;
  for (const SourceClip& clip : scene.clips) {
    Result<Timeline> timeline = make_timeline(clip, options.rate);
    if (!timeline) return failure(timeline.error());
    timelines.push_back(std::move(*timeline));
  }
  return SceneEncoder(scene, rig, options, std::move(timelines)).encode();
}

}  // namespace tarsus::detail
