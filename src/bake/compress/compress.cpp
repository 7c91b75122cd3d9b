#include "tarsus/bake/compress.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <set>

#include "anim/archive/container.hpp"
#include "bake/compress/clip_encoder.hpp"
#include "bake/compress/round_number.hpp"
#include "bake/compress/write_rig.hpp"
#include "bake/compress/writer.hpp"
#include "tarsus/anim/archive.hpp"
#include "tarsus/core/units.hpp"

namespace tarsus {
namespace {

using detail::EncodedClip;
using detail::Rig;
using detail::Timeline;

/// Past this, no error is worth suggesting.
constexpr double kLargestError = 1000;

Result<void> check_options(const CompressOptions& options) {
  const auto refuse = [](const char* message) {
    return failure(ErrorCode::kInvalidArgument, message);
  };
  const auto is_length = [](double metres) { return metres > 0 && metres <= kLargestError; };
  if (!is_length(options.error)) return refuse("the error must be more than 0 and at most 1 km");
  if (options.shell && !is_length(*options.shell)) {
    return refuse("the shell must be more than 0 and at most 1 km");
  }
  if (!(options.track_error > 0 && options.track_error < 1e30)) {
    return refuse("the track error must be a number more than 0");
  }
  return {};
}

Result<void> check_names(const Scene& scene) {
  const auto is_long = [](const auto& named) { return named.name.size() > detail::kMaxNameBytes; };
  bool any_is_long = std::ranges::any_of(scene.joints, is_long) ||
                     std::ranges::any_of(scene.skins, is_long) ||
                     std::ranges::any_of(scene.clips, is_long);
  std::set<std::string_view> names;
  for (const SourceClip& clip : scene.clips) {
    any_is_long = any_is_long || std::ranges::any_of(clip.tracks, is_long);
    if (!names.insert(clip.name).second) {
      return failure(ErrorCode::kInvalidArgument, "two clips are named '" + clip.name + "'");
    }
    if (clip.tracks.size() > 0xFFFF) {
      return failure(ErrorCode::kLimit, "clip '" + clip.name + "' has more than 65535 tracks");
    }
  }
  if (any_is_long) return failure(ErrorCode::kLimit, "a name is longer than 65535 bytes");
  return {};
}

/// The next round length, to the bit as its text reads back.
double next_round_length(double metres) {
  const double round = detail::next_round_number(metres).value;
  return parse_length(format_length(round)).value_or(round);
}

class SceneEncoder {
 public:
  SceneEncoder(const Scene& scene, const Rig& rig, std::vector<Timeline> timelines,
               const CompressOptions& options)
      : scene_(&scene), rig_(&rig), options_(&options), timelines_(std::move(timelines)) {}

  /// Fails with the first clip that fails, whatever order the threads ran in.
  Result<std::vector<EncodedClip>> encode() const {
    std::vector<Result<EncodedClip>> results = encode_all(options_->error, options_->progress);
    std::vector<EncodedClip> clips;
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (!results[i]) {
        const bool is_too_fine = results[i].error().code() == ErrorCode::kNoSolution;
        const Error error = is_too_fine ? suggest_error(i) : results[i].error();
        return failure(error.at("clip '" + scene_->clips[i].name + "'"));
      }
      clips.push_back(std::move(*results[i]));
    }
    return clips;
  }

 private:
  Result<EncodedClip> encode_one(std::size_t clip, double error,
                                 const std::function<void(std::size_t)>& on_rows) const {
    const detail::Job job{scene_, &scene_->clips[clip],  rig_,
                          error,  options_->track_error, detail::settings_for(options_->effort)};
    return detail::encode_clip(job, timelines_[clip], on_rows);
  }

  std::vector<Result<EncodedClip>> encode_all(double error,
                                              const std::function<void(double)>& progress) const {
    const auto rows_of = [&](std::size_t clip) { return timelines_[clip].rows.size(); };
    // The longest first, so that the threads finish together.
    std::vector<std::size_t> order(timelines_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), rows_of);
    double total = 0;
    for (const std::size_t clip : order) total += static_cast<double>(rows_of(clip));

    std::vector<Result<EncodedClip>> results(order.size());
    std::atomic<std::size_t> done = 0;
    run_parallel(options_->parallel_for, order.size(), [&](std::size_t i) {
      std::size_t reported = 0;
      const auto report = [&](std::size_t rows) {
        if (!progress || rows <= reported) return;
        progress(static_cast<double>(done += rows - reported) / total);
        reported = rows;
      };
      results[order[i]] = encode_one(order[i], error, report);
      report(rows_of(order[i]));
    });
    return results;
  }

  /// Tries ever larger errors, on the hardest clip so far and then on all, until one works.
  [[nodiscard]] Error suggest_error(std::size_t clip) const {
    const std::string refusal =
        "single precision cannot hold its poses within " + format_length(options_->error);
    double error = options_->error;
    while ((error = next_round_length(error)) <= kLargestError) {
      if (!encode_one(clip, error, [](std::size_t) {})) continue;
      const std::vector<Result<EncodedClip>> results = encode_all(error, {});
      const auto failed = std::ranges::find(results, false, &Result<EncodedClip>::has_value);
      if (failed == results.end()) {
        return {ErrorCode::kNoSolution,
                refusal + "; the smallest error that works is " + format_length(error)};
      }
      if (failed->error().code() != ErrorCode::kNoSolution) break;
      clip = failed - results.begin();
    }
    return {ErrorCode::kNoSolution, refusal + ", nor within any other error; check the unit"};
  }

  const Scene* scene_;
  const Rig* rig_;
  const CompressOptions* options_;
  std::vector<Timeline> timelines_;
};

Result<Compressed> assemble(const Scene& scene, const Rig& rig, std::span<const EncodedClip> clips,
                            bool keep_skins) {
  const std::vector<std::byte> skeleton = detail::write_skeleton(rig.skeleton);
  std::vector<std::vector<std::byte>> skins;
  if (keep_skins)
    std::ranges::transform(scene.skins, std::back_inserter(skins), detail::write_skin);

  Compressed compressed;
  std::vector<detail::Section> sections{{detail::kSkeletonTag, skeleton}};
  for (const std::vector<std::byte>& skin : skins) sections.push_back({detail::kSkinTag, skin});
  for (const EncodedClip& clip : clips) {
    sections.push_back({detail::kClipTag, clip.payload});
    compressed.clips.push_back(clip.report);
  }
  compressed.archive = detail::join_sections(sections);
  if (const auto opened = Archive::view(compressed.archive); !opened) {
    return failure(opened.error().at("the archive would not open"));
  }
  return compressed;
}

}  // namespace

Result<Compressed> compress(const Scene& scene, const CompressOptions& options) {
  const Result<Rig> rig = check_options(options)
                              .and_then([&] { return validate(scene); })
                              .and_then([&] { return check_names(scene); })
                              .and_then([&] { return detail::make_rig(scene, options.shell); });
  if (!rig) return failure(rig.error());

  std::vector<Timeline> timelines;
  for (const SourceClip& clip : scene.clips) {
    Result<Timeline> timeline = detail::make_timeline(clip, options.rate);
    if (!timeline) return failure(timeline.error());
    timelines.push_back(std::move(*timeline));
  }
  const auto clips = SceneEncoder(scene, *rig, std::move(timelines), options).encode();
  if (!clips) return failure(clips.error());
  if (options.progress && clips->empty()) options.progress(1);
  return assemble(scene, *rig, *clips, options.keep_skins);
}

}  // namespace tarsus
