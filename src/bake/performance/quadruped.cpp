#include <algorithm>
#include <array>
#include <cmath>

#include "bake/performance/performer.hpp"
#include "bake/retarget/body.hpp"

// A four-legged animal's performance: a rigid trunk through its hips and shoulders, and where each
// foot is from there. An animal's leg has more bones than a robot's, so those are not followed.

namespace tarsus::detail {
namespace {

/// The sine of the roll from which an animal lies on its side, so that its paws bear no weight.
constexpr double kLyingRoll = 0.75;
/// Of the height of its hips: one that is on its side and lower than this is on the floor.
constexpr double kLyingHeight = 0.5;

struct AnimalLeg {
  int hip = 0;
  int foot = 0;
};
using AnimalLegs = std::array<AnimalLeg, 4>;

/// The joints from a paw down to the floor.
std::vector<int> paw_joints(const Scene& scene, std::span<const Mat4d> rest, int paw) {
  std::vector<int> joints{paw};
  for (int child = 0; child < std::ssize(rest); ++child) {
    if (scene.joints[child].parent != paw) continue;
    if (joints.size() == 1) joints.push_back(child);
    if (rest[child].column(3).y < rest[joints[1]].column(3).y) joints[1] = child;
  }
  return joints;
}

Transformd trunk_of(const AnimalLegs& legs, std::span<const Mat4d> model) {
  std::array<Vec3d, 4> hips;
  for (std::size_t i = 0; i < 4; ++i) hips[i] = to_z_up(model[legs[i].hip].column(3));
  return {
      (hips[0] + hips[1] + hips[2] + hips[3]) / 4,
      frame_along(hips[2] + hips[3] - hips[0] - hips[1], hips[0] + hips[2] - hips[1] - hips[3])};
}

bool is_on_its_side(const Transformd& trunk) {
  return std::abs(rotate(trunk.rotation, Vec3d{0, 1, 0}).z) > kLyingRoll;
}

}  // namespace

Performer quadruped_performer(const Scene& scene, const retargeting::Body& body) {
  const std::vector<Mat4d>& rest = body.model;
  const Vec3d right = rotate(body.facing, -retargeting::kLeft);
  constexpr std::array kNames{"left_hind_foot", "right_hind_foot", "left_front_foot",
                              "right_front_foot"};
  Performer performer;
  AnimalLegs legs;
  // A mean pose has its paws off the floor, by as much as they swing.
  double lowest = HUGE_VAL;
  double floor = HUGE_VAL;
  for (std::size_t i = 0; i < 4; ++i) {
    const retargeting::Limb& limb = retargeting::kLimbs[i];
    const std::vector<int> joints = paw_joints(scene, rest, body.role_map.at(limb.side, limb.end));
    legs[i] = {body.role_map.at(limb.side, limb.upper), joints.back()};
    performer.read.map.push_back({kNames[i], scene.joints[joints.back()].name, ""});
    for (const int joint : joints) {
      const double above =
          body.soles[i].ankle_height + rest[joint].column(3).y - rest[joints[0]].column(3).y;
      performer.points.push_back(
          {i, above, [joint](auto model) { return model[joint].column(3); }});
      lowest = std::min(lowest, rest[joint].column(3).y);
      floor = std::min(floor, above);
    }
  }

  const Transformd standing = trunk_of(legs, rest);
  // A back that slopes at rest stands for a level one.
  const Quatd heading =
      frame_along(rotate(standing.rotation, Vec3d{1, 0, 0}) * Vec3d{1, 1, 0}, to_z_up(-right));
  const Quatd levelling = conjugate(standing.rotation) * heading;
  std::array<Vec3d, 4> homes;
  for (std::size_t i = 0; i < 4; ++i)
    homes[i] =
        rotate(conjugate(heading), to_z_up(rest[legs[i].foot].column(3)) - standing.translation);
  performer.read.performance = {.leg = standing.translation.z - lowest, .has_arms = true};
  const double height = performer.read.performance.leg;
  for (RestingPoint& point : performer.points) {
    point.bears_weight = [legs](auto model) { return !is_on_its_side(trunk_of(legs, model)); };
  }
  performer.pose = [legs, levelling, homes, floor, height](std::span<const Mat4d> model) {
    const Transformd trunk = trunk_of(legs, model);
    const Quatd rotation = trunk.rotation * levelling;
    PerformancePose pose{trunk.translation - Vec3d{0, 0, floor}, rotation, rotation, rotation};
    for (std::size_t i = 0; i < 4; ++i) {
      const Vec3d foot = to_z_up(model[legs[i].foot].column(3));
      const Vec3d direction = normalized(foot - to_z_up(model[legs[i].hip].column(3)));
      pose.limbs[i] = {direction, direction, rotate(rotation, Vec3d{0, 1, 0}), rotation,
                       rotate(conjugate(rotation), foot - trunk.translation) - homes[i]};
    }
    pose.is_grounded = is_on_its_side(trunk) && pose.root.z < kLyingHeight * height;
    return pose;
  };
  return performer;
}

}  // namespace tarsus::detail
