#include "bake/compress/scene_encoder.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <numeric>

#include "bake/compress/round_number.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/scene/frames.hpp"

namespace tarsus::detail {
namespace {

std::string place_of(const SourceClip& clip) { return "clip '" + clip.name + "'"; }

Error too_fine(const CompressOptions& options, double factor) {
  const std::string start = "single precision cannot hold its poses within ";
  if (options.clip_errors.empty() && options.joint_errors.empty()) {
    return {ErrorCode::kNoSolution, start + format_length(*options.error) +
                                        "; the smallest error that works is " +
                                        format_length(*options.error * factor)};
  }
  return {ErrorCode::kNoSolution, start + "the errors that were asked for; they work if all are " +
                                      next_round_number(factor * 0.998).text + " times as large"};
}

}  // namespace

Result<std::vector<EncodedClip>> encode_clips(const Scene& scene, const Rig& rig,
                                              const CompressOptions& options) {
  std::vector<std::size_t> frames;
  for (const SourceClip& clip : scene.clips) {
    const Result<Frames> found = frames_of(clip, options.rate);
    if (!found) return failure(found.error());
    frames.push_back(found->times.size());
  }
  // The longest first, so that the threads finish together.
  std::vector<std::size_t> order(frames.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t clip) { return frames[clip]; });
  const auto total = static_cast<double>(std::reduce(frames.begin(), frames.end()));

  std::vector<Result<EncodedClip>> results(order.size());
  std::atomic<std::size_t> done = 0;
  // Only the first failure in `order` is reported, so whatever comes after one can be skipped.
  std::atomic<std::size_t> failed = order.size();
  run_parallel(options.parallel_for, order.size(), [&](std::size_t i) {
    if (i > failed) return;
    const std::size_t clip = order[i];
    std::size_t reported = 0;
    const auto report = [&](double share) {
      const auto count = static_cast<std::size_t>(share * static_cast<double>(frames[clip]));
      if (!options.on_progress || count <= reported) return;
      options.on_progress(static_cast<double>(done += count - reported) / total);
      reported = count;
    };
    results[clip] = encode_clip({&scene, &scene.clips[clip], &rig}, options, report);
    report(1);
    if (!results[clip]) failed = i;
  });
  if (order.empty() && options.on_progress) options.on_progress(1);

  for (const std::size_t clip : order) {
    if (!results[clip]) return failure(results[clip].error().at(place_of(scene.clips[clip])));
  }
  std::vector<EncodedClip> clips;
  clips.reserve(results.size());
  for (Result<EncodedClip>& result : results) clips.push_back(std::move(*result));
  const auto hardest = std::ranges::max_element(clips, {}, &EncodedClip::needed_factor);
  if (hardest == clips.end() || !hardest->needed_factor) return clips;
  return failure(too_fine(options, *hardest->needed_factor)
                     .at(place_of(scene.clips[hardest - clips.begin()])));
}

}  // namespace tarsus::detail
