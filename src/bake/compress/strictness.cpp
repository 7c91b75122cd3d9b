#include "bake/compress/strictness.hpp"

#include <algorithm>

#include "bake/compress/scene_encoder.hpp"
#include "core/suggest.hpp"

namespace tarsus::detail {
namespace {

using NamedErrors = std::map<std::string, double>;

double error_named(const NamedErrors& errors, const std::string& name, double otherwise) {
  const auto found = errors.find(name);
  return found == errors.end() ? otherwise : found->second;
}

Strictness::Bound bound_for(const Scene& scene, Rig rig, const NamedErrors& joint_errors,
                            double clip_error) {
  const auto error_of = [&](const RigJoint& joint) {
    return error_named(joint_errors, scene.joints[joint.index].name, clip_error);
  };
  double loosest = clip_error;
  for (const RigJoint& joint : rig.joints) loosest = std::max(loosest, error_of(joint));
  for (std::size_t slot = rig.size(); slot-- > 0;) {
    RigJoint& joint = rig.joints[slot];
    joint.strictness = loosest / error_of(joint);
    joint.strictest_below = std::max(joint.strictest_below, joint.strictness);
    if (joint.parent < 0) continue;
    double& above = rig.joints[joint.parent].strictest_below;
    above = std::max(above, joint.strictest_below);
  }
  return {loosest, std::move(rig)};
}

template <class Named>
Result<void> check_errors_of(const std::vector<Named>& items, const NamedErrors& errors,
                             const std::string& kind) {
  if (errors.empty()) return {};
  std::vector<std::string> names(items.size());
  std::ranges::transform(items, names.begin(), &Named::name);
  for (const auto& [name, error] : errors) {
    const std::string what = std::string(kind).append(" '").append(name).append("'");
    if (std::ranges::find(names, name) == names.end()) {
      return failure(
          ErrorCode::kInvalidArgument,
          "an error is given for " + what + ", which is not there" + suggest(name, names));
    }
    if (!(error >= 1e-12 && error <= kLargestLength)) {
      return failure(ErrorCode::kInvalidArgument,
                     "the error of " + what + " must be more than 0 and at most 1 km");
    }
  }
  return {};
}

}  // namespace

Strictness::Strictness(const Scene& scene, const Rig& rig, const CompressOptions& options) {
  for (const SourceClip& clip : scene.clips) {
    const double error = error_named(options.clip_errors, clip.name, options.error);
    auto found = bounds_.find(error);
    if (found == bounds_.end())
      found = bounds_.emplace(error, bound_for(scene, rig, options.joint_errors, error)).first;
    clips_.push_back(&found->second);
  }
}

Result<void> check_named_errors(const Scene& scene, const CompressOptions& options) {
  return check_errors_of(scene.clips, options.clip_errors, "clip").and_then([&] {
    return check_errors_of(scene.joints, options.joint_errors, "joint");
  });
}

}  // namespace tarsus::detail
