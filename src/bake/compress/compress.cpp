#include "tarsus/bake/compress.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <deque>
#include <numeric>
#include <set>
#include <vector>

#include "bake/compress/budget.hpp"
#include "bake/compress/clip_encoder.hpp"
#include "bake/compress/writer.hpp"
#include "tarsus/anim/archive.hpp"
#include "tarsus/anim/format.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/scene/frames.hpp"
#include "tarsus/scene/robot_mark.hpp"

namespace tarsus {
namespace {

using detail::EncodedClip;
using detail::next_round_number;
using detail::Rig;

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

/// Encodes the scene's clips side by side. Fails with the same clip whatever order the threads ran
/// in, and where an error that was asked for is too small, names the smallest round one that works.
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
    const auto report = [&](double fraction) {
      const auto count = static_cast<std::size_t>(fraction * static_cast<double>(frames[clip]));
      if (!options.on_progress || count <= reported) return;
      options.on_progress(static_cast<double>(done += count - reported) / total);
      reported = count;
    };
    results[clip] = detail::encode_clip({&scene, &scene.clips[clip], &rig}, options, report);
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

Result<void> check_options(const CompressOptions& options) {
  const auto refuse = [](const char* message) {
    return failure(ErrorCode::kInvalidArgument, message);
  };
  const auto is_length = [](double metres) {
    return metres > 0 && metres <= detail::kLargestLength;
  };
  if (!is_length(options.error.value_or(options.default_error)))
    return refuse("the error must be more than 0 and at most 1 km");
  if (options.shell && !is_length(*options.shell)) {
    return refuse("the shell must be more than 0 and at most 1 km");
  }
  if (options.track_error && !(*options.track_error > 0 && *options.track_error < 1e30)) {
    return refuse("the track error must be a number more than 0");
  }
  return {};
}

Result<void> check_names(const Scene& scene) {
  const auto is_long = [](const auto& named) { return named.name.size() > kMaxNameBytes; };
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

Result<Compressed> assemble(const Scene& scene, const Rig& rig, std::span<const EncodedClip> clips,
                            bool keep_meshes) {
  const std::vector<std::byte> skeleton = detail::write_skeleton(rig.skeleton);
  std::vector<detail::Section> sections{{detail::kSkeletonTag, skeleton}};
  std::deque<std::vector<std::byte>> payloads;
  if (keep_meshes) {
    for (const SourceSkin& skin : scene.skins) {
      sections.push_back({detail::kSkinTag, payloads.emplace_back(detail::write_skin(skin))});
    }
    for (const SourceMesh& mesh : scene.meshes) {
      Result<std::vector<std::byte>> payload = detail::write_mesh(mesh);
      if (!payload) return failure(payload.error());
      sections.push_back({detail::kMeshTag, payloads.emplace_back(std::move(*payload))});
    }
  }
  if (scene.avatar && !scene.avatar->springs.empty()) {
    const SpringRig springs = scene.avatar->spring_rig();
    if (auto checked = validate(springs, scene.joints.size()); !checked) {
      return failure(checked.error());
    }
    sections.push_back(
        {detail::kSpringsTag, payloads.emplace_back(detail::write_springs(springs))});
  }

  if (!scene.graph.empty()) {
    sections.push_back({detail::kGraphTag, std::as_bytes(std::span(scene.graph))});
  }
  if (is_robot(scene)) sections.push_back({detail::kRobotTag, {}});

  Compressed compressed;
  for (std::size_t i = 0; i < clips.size(); ++i) {
    const SourceClip& source = scene.clips[i];
    sections.push_back({detail::kClipTag, payloads.emplace_back(detail::with_keyed(
                                              clips[i].payload, scene, source))});
    compressed.clips.emplace_back(clips[i].report).bytes = sections.back().size_in_file();
    std::vector<std::byte> marks = detail::write_marks(source, clips[i].duration);
    if (marks.empty()) continue;
    sections.push_back({detail::kMarksTag, payloads.emplace_back(std::move(marks))});
    compressed.clips.back().bytes += sections.back().size_in_file();
  }
  compressed.archive = detail::join_sections(sections);
  if (const auto opened = Archive::view(compressed.archive); !opened) {
    return failure(opened.error().at("the archive would not open"));
  }
  return compressed;
}

}  // namespace

Result<Compressed> compress(const Scene& scene, const CompressOptions& options) {
  const double error = options.error.value_or(options.default_error);
  const Result<Rig> rig =
      check_options(options)
          .and_then([&] { return validate(scene); })
          .and_then([&] { return check_names(scene); })
          .and_then([&] { return detail::check_named_errors(scene, options); })
          .and_then([&] { return detail::make_rig(scene, options.shell, error); });
  if (!rig) return failure(rig.error());

  const auto clips = encode_clips(scene, *rig, options);
  if (!clips) return failure(clips.error());

  return assemble(scene, *rig, *clips, options.meshes);
}

}  // namespace tarsus
