#include "formats/bvh/steps.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "tarsus/scene/evaluate.hpp"

namespace tarsus::bvh {
namespace {

/// Metres along the bones from an adult's fingertip to a toe.
constexpr double kHumanSpan = 2.3;

struct Candidate {
  Unit unit;
  /// Rare units must fit this much better to win, so that a small character in centimetres stays
  /// so.
  double handicap = 1;
};

constexpr std::array<Candidate, 6> kCandidates = {{{{"metres", 1}},
                                                   {{"centimetres", 0.01}},
                                                   {{"millimetres", 0.001}},
                                                   {{"inches", 0.0254}, 1.3},
                                                   {{"the CMU database's unit", 0.056444}},
                                                   {{"decimetres", 0.1}, 1.3}}};

std::vector<Transformd> rest_pose(const Scene& scene) {
  std::vector<Transformd> locals(scene.joints.size());
  std::ranges::transform(scene.joints, locals.begin(), &SourceJoint::rest);
  return locals;
}

std::vector<Transformd> first_pose(const Scene& scene) {
  std::vector<Transformd> locals = rest_pose(scene);
  if (!scene.clips.empty()) evaluate(scene, scene.clips.front(), 0, locals);
  return locals;
}

/// The longest way along the bones from one tip to another or, in a plain chain, to the root.
/// Where the rig stands does not count, even if a joint below the root carries that.
double span_of(const Scene& scene, std::span<const Transformd> locals, bool with_tips) {
  constexpr double kNoBranch = -1;
  std::vector<double> depth(scene.joints.size(), kNoBranch);
  double tip_to_tip = 0;
  const auto add_branch = [&](std::size_t joint, double branch) {
    if (depth[joint] != kNoBranch) tip_to_tip = std::max(tip_to_tip, depth[joint] + branch);
    depth[joint] = std::max(depth[joint], branch);
  };
  for (std::size_t joint = 0; with_tips && joint < depth.size(); ++joint) {
    if (const auto& tip = scene.joints[joint].tip) add_branch(joint, length(*tip));
  }
  for (std::size_t joint = depth.size(); joint-- > 0;) {
    const int parent = scene.joints[joint].parent;
    if (parent < 0) continue;
    add_branch(parent, std::max(depth[joint], 0.0) + length(locals[joint].translation));
  }
  return tip_to_tip > 0 ? tip_to_tip : std::ranges::max(depth);
}

}  // namespace

Unit guess_unit(const Scene& scene) {
  double span = span_of(scene, rest_pose(scene), /*with_tips=*/false);
  // Some exporters leave the offsets at zero and give the bones by position channels.
  span = span_of(scene, span > 0 ? rest_pose(scene) : first_pose(scene), /*with_tips=*/true);
  if (span <= 0) return kCandidates.front().unit;

  const auto misfit = [&](const Candidate& candidate) {
    const double ratio = span * candidate.unit.metres / kHumanSpan;
    return std::max(ratio, 1 / ratio) * candidate.handicap;
  };
  return std::ranges::min(kCandidates, {}, misfit).unit;
}

double height_of(const Scene& scene) {
  std::vector<Mat4d> model(scene.joints.size());
  to_model_space(scene, first_pose(scene), model);

  std::vector<double> heights;
  for (std::size_t joint = 0; joint < model.size(); ++joint) {
    heights.push_back(model[joint].column(3).y);
    heights.push_back(transform_point(model[joint], scene.joints[joint].tip.value_or(Vec3d{})).y);
  }
  const auto [lowest, highest] = std::ranges::minmax(heights);
  return highest - lowest;
}

}  // namespace tarsus::bvh
