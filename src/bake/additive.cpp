#include "tarsus/bake/additive.hpp"

#include <algorithm>

#include "tarsus/core/messages.hpp"
#include "tarsus/core/names.hpp"
#include "tarsus/scene/evaluate.hpp"

namespace tarsus {
namespace {

Result<SourceClip*> clip_named(Scene& scene, const std::string& name) {
  std::vector<std::string> names;
  for (SourceClip& clip : scene.clips) {
    if (clip.name == name) return &clip;
    names.push_back(clip.name);
  }
  return failure(ErrorCode::kBadInput,
                 "no clip is named '" + name + "'; there " +
                     (names.empty() ? "is none" : "are " + detail::listing(names)));
}

}  // namespace

Result<void> make_additive(Scene& scene, const AdditiveOptions& options) {
  const bool names_a_pose = options.base_clip || options.base_time != 0;
  if (options.clips.empty() && (names_a_pose || options.base_is_rest)) {
    return failure(ErrorCode::kInvalidArgument, "an additive base is given, but no additive clip");
  }
  if (names_a_pose && options.base_is_rest) {
    return failure(ErrorCode::kInvalidArgument,
                   "the additive base cannot be both the rest pose and a clip's");
  }
  const Result<SourceClip*> base =
      options.base_clip ? clip_named(scene, *options.base_clip) : nullptr;
  if (!base) return failure(base.error());
  std::vector<SourceClip*> clips;
  std::vector<std::string> known(scene.clips.size());
  std::ranges::transform(scene.clips, known.begin(), &SourceClip::name);
  for (const std::string& name : names_listed(options.clips, known)) {
    const Result<SourceClip*> clip = clip_named(scene, name);
    if (!clip) return failure(clip.error());
    clips.push_back(*clip);
  }

  for (SourceClip* clip : clips) {
    clip->additive_base.resize(scene.joints.size());
    if (options.base_is_rest) {
      std::ranges::transform(scene.joints, clip->additive_base.begin(), &SourceJoint::rest);
    } else {
      evaluate(scene, *base != nullptr ? **base : *clip, options.base_time, clip->additive_base);
    }
    clip->contacts.clear();
    clip->root_motion = {};
  }
  return {};
}

}  // namespace tarsus
