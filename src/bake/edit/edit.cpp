#include "tarsus/bake/edit.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "bake/edit/steps.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/core/names.hpp"
#include "tarsus/scene/axes.hpp"

namespace tarsus {
namespace {

Mat3d reversing(std::optional<Axis> axis) {
  Mat3d matrix;
  if (axis) matrix.m[4 * static_cast<std::size_t>(*axis)] = -1;
  return matrix;
}

template <class Named>
std::vector<std::string> names_among(const std::vector<Named>& items) {
  std::vector<std::string> names(items.size());
  std::ranges::transform(items, names.begin(), &Named::name);
  return names;
}

/// Replaces the scene's clips by the chosen ones, and returns what to do to each.
Result<std::vector<const ClipChanges*>> choose_clips(Scene& scene, const Edits& edits) {
  std::map<std::string, std::size_t> by_name;
  for (std::size_t i = 0; i < scene.clips.size(); ++i) by_name.emplace(scene.clips[i].name, i);
  std::vector<SourceClip> chosen;
  std::vector<const ClipChanges*> changes;
  std::vector<bool> is_source(scene.clips.size());
  const std::vector<std::string> known = names_among(scene.clips);
  for (const ClipChoice& choice : edits.clips) {
    const bool keeps_name = choice.name == choice.source;
    for (const std::string& source :
         keeps_name ? names_listed({&choice.source, 1}, known) : std::vector{choice.source}) {
      const auto found = by_name.find(source);
      if (found == by_name.end()) {
        return failure(ErrorCode::kBadInput,
                       "there is no clip '" + source + "'" + detail::suggest(source, known));
      }
      is_source[found->second] = true;
      chosen.emplace_back(scene.clips[found->second]).name = keeps_name ? source : choice.name;
      changes.push_back(&choice.changes);
    }
  }
  for (std::size_t i = 0; i < is_source.size() && edits.other_clips; ++i) {
    if (is_source[i]) continue;
    chosen.push_back(std::move(scene.clips[i]));
    changes.push_back(&*edits.other_clips);
  }
  scene.clips = std::move(chosen);
  return changes;
}

/// People type the times of frames to a few digits, and files their spacing.
double on_nearby_frame(const SourceClip& clip, double time) {
  if (!clip.frame_interval) return time;
  const double frame = std::round(time / *clip.frame_interval);
  return std::abs(time / *clip.frame_interval - frame) < 0.02 ? frame * *clip.frame_interval : time;
}

Result<void> trim_clip(SourceClip& clip, const ClipChanges& changes) {
  if (!changes.from && !changes.to) return {};
  const double from = on_nearby_frame(clip, changes.from.value_or(0));
  const double to = changes.to ? on_nearby_frame(clip, *changes.to) : std::max(from, clip.duration);
  if (!(from >= 0 && from <= to)) {
    return failure(ErrorCode::kInvalidArgument,
                   "a trim must start at 0 or later, and not after it ends");
  }
  if (from > clip.duration + kKeyTolerance) {
    return failure(ErrorCode::kBadInput, "it lasts " + detail::to_text(clip.duration) +
                                             " s, so it cannot start at " +
                                             detail::to_text(changes.from.value_or(0)) + " s");
  }
  detail::cut(clip, std::min(from, clip.duration), std::min(to, clip.duration));
  return {};
}

Result<void> finish_clip(const Scene& rig, SourceClip& clip, const ClipChanges& changes,
                         const LocomotionOptions& locomotion) {
  if (changes.loop || changes.in_place) {
    Scene alone{.joints = rig.joints, .skins = rig.skins};
    alone.clips.push_back(std::move(clip));
    if (auto found = find_locomotion(alone, locomotion); !found) return found;
    clip = std::move(alone.clips.front());
    if (auto done = detail::change_travel(rig, clip, changes.loop, changes.in_place); !done)
      return done;
  }
  clip.events.insert(clip.events.end(), changes.events.begin(), changes.events.end());
  return changes.rate ? detail::resample_clip(clip, *changes.rate) : Result<void>();
}

Result<void> mirror_clips(Scene& scene, const std::vector<const ClipChanges*>& changes) {
  std::vector<std::size_t> clips;
  for (std::size_t i = 0; i < changes.size(); ++i) {
    if (changes[i]->mirror) clips.push_back(i);
  }
  if (clips.empty()) return {};
  const Result<Mirror> mirror = detail::mirror_for(scene, clips);
  if (!mirror) return failure(mirror.error());
  for (const std::size_t clip : clips) detail::mirror_clip(scene, *mirror, scene.clips[clip]);
  detail::mirror_names(scene, clips);
  return {};
}

Result<void> rename_all(Scene& scene, const std::map<std::string, std::string>& renames) {
  std::vector<std::string> known = names_among(scene.joints);
  std::ranges::copy(names_among(scene.clips), std::back_inserter(known));
  for (const auto& [from, to] : renames) {
    if (std::ranges::count(known, from) > 0) continue;
    return failure(ErrorCode::kBadInput, "there is no joint or clip '" + from + "' to rename" +
                                             detail::suggest(from, known));
  }
  const auto rename = [&](std::string& name) {
    if (const auto found = renames.find(name); found != renames.end()) name = found->second;
  };
  for (SourceJoint& joint : scene.joints) rename(joint.name);
  for (SourceClip& clip : scene.clips) rename(clip.name);

  for (const auto& [from, to] : renames) {
    if (std::ranges::count(scene.joints, to, &SourceJoint::name) <=
        std::max<std::ptrdiff_t>(std::ranges::count(known, from), 1))
      continue;
    return failure(ErrorCode::kInvalidArgument, "two joints would be named '" + to + "'");
  }
  std::set<std::string> clips;
  for (const SourceClip& clip : scene.clips) {
    if (clips.insert(clip.name).second) continue;
    return failure(ErrorCode::kInvalidArgument, "two clips would be named '" + clip.name + "'");
  }
  return {};
}

}  // namespace

Result<void> apply_edits(Scene& scene, const Edits& edits, const LocomotionOptions& locomotion) {
  if (!(edits.scale > 0))
    return failure(ErrorCode::kInvalidArgument, "the scale must be more than 0");
  const Result<std::vector<const ClipChanges*>> changes = choose_clips(scene, edits);
  if (!changes) return failure(changes.error());
  if (auto renamed = rename_all(scene, edits.rename); !renamed) return renamed;
  if (edits.up) {
    detail::restore_axes(scene);
    detail::change_axes(scene, detail::y_up_from(*edits.up));
  }
  if (edits.scale != 1) {
    scale_lengths(scene, edits.scale);
    if (auto valid = validate(scene); !valid) return valid;
  }
  if (auto mirrored = mirror_clips(scene, *changes); !mirrored) return mirrored;
  for (std::size_t i = 0; i < scene.clips.size(); ++i) {
    SourceClip& clip = scene.clips[i];
    const std::string name = clip.name;
    const Result<void> done = trim_clip(clip, *(*changes)[i]).and_then([&] {
      return finish_clip(scene, clip, *(*changes)[i], locomotion);
    });
    if (!done) return failure(done.error().at("clip '" + name + "'"));
  }
  detail::change_axes(scene,
                      reversing(edits.flip) * transposed(detail::y_up_from(edits.result_up)));
  return validate(scene);
}

}  // namespace tarsus
