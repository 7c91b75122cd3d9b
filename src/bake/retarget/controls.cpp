// Finds the joints that steer a limb in the animator's tool, and so hang outside it: IK targets,
// poles, and copies of its joints. A game that runs IK on them needs them where the limb is.

#include <algorithm>

#include "bake/retarget/body.hpp"
#include "bake/retarget/joint_names.hpp"

namespace tarsus::retargeting {
namespace {

/// Of the leg's length.
constexpr double kSamePlace = 0.01;

/// The parts that a joint may follow, by its name.
std::vector<Part> parts_named(const JointName& name) {
  const bool is_arms = name.mentions({"elbow", "arm", "hand", "wrist", "front"});
  if (name.mentions({"elbow", "knee", "pole"})) return {is_arms ? kUpperArm : kThigh};
  if (is_arms) return {kHand, kForearm};
  if (name.mentions({"foot", "heel", "toe", "ankle", "leg"})) return {kFoot};
  return {};
}

/// The joint of the body that this one goes with, or -1.
int leader_of(const Body& rig, int joint, const JointName& name) {
  const auto distance = [&](int other) {
    return other < 0 ? HUGE_VAL : length(rig.model[other].column(3) - rig.model[joint].column(3));
  };
  const auto nearer = [&](Part part) {
    const std::array both{rig.role_map.at(0, part), rig.role_map.at(1, part)};
    return name.side ? both[*name.side] : std::ranges::min(both, {}, distance);
  };
  int leader = -1;
  for (const Part part : parts_named(name)) {
    if (leader < 0 && name.is_control) leader = nearer(part);
  }
  for (const Part part : {kHand, kFoot, kToe, kForearm, kShin}) {
    if (leader < 0 && distance(nearer(part)) < kSamePlace * rig.leg) leader = nearer(part);
  }
  // Skin on a joint outside the body would be left behind as that travels.
  const bool is_outside = std::ranges::none_of(
      rig.role_map.joints, [&](int own) { return descends(*rig.scene, joint, own); });
  if (leader < 0 && is_outside && !rig.flesh[joint].empty()) {
    const int nearest = std::ranges::min(rig.role_map.joints, {}, distance);
    if (distance(nearest) < rig.leg / 2) leader = nearest;
  }
  return leader;
}

}  // namespace

std::vector<int> find_followers(const Body& rig) {
  const Scene& scene = *rig.scene;
  const Names names(scene);
  std::vector<bool> is_body(scene.joints.size());
  for (const int joint : rig.role_map.joints) {
    for (const int above : ancestors_of(scene, joint)) is_body[above] = true;
  }
  std::vector<int> leaders(scene.joints.size(), -1);
  for (int joint = 0; joint < std::ssize(leaders) && rig.role_map.has_legs(); ++joint) {
    if (is_body[joint] || names[joint].mentions({"root"})) continue;
    const int leader = leader_of(rig, joint, names[joint]);
    // A twist bone is in its limb already.
    const bool is_in_limb = std::ranges::any_of(kSides, [&](std::size_t side) {
      return descends(scene, joint, rig.role_map.at(side, kUpperArm)) ||
             descends(scene, joint, rig.role_map.at(side, kThigh));
    });
    if (leader >= 0 && !descends(scene, joint, leader) && (names[joint].is_control || !is_in_limb))
      leaders[joint] = leader;
  }
  return leaders;
}

}  // namespace tarsus::retargeting
