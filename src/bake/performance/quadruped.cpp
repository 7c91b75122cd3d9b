#include <algorithm>
#include <array>

#include "bake/locomotion/steps.hpp"
#include "bake/performance/performer.hpp"
#include "bake/retarget/roles.hpp"
#include "tarsus/core/names.hpp"

// A four-legged animal's performance: a rigid trunk through its hips and shoulders, and where each
// foot is from there. An animal's leg has more bones than a robot's, so those are not followed.

namespace tarsus::detail {
namespace {

struct AnimalLeg {
  int hip = 0;
  int foot = 0;
};
using AnimalLegs = std::array<AnimalLeg, 4>;

/// The last joint that find_feet gives for each leg.
std::vector<int> paws_of(const Scene& scene, const std::vector<int>& feet) {
  std::vector<int> paws = feet;
  std::erase_if(paws, [&](int joint) {
    return std::ranges::any_of(feet, [&](int other) {
      return other != joint && retargeting::descends(scene, other, joint);
    });
  });
  return paws;
}

/// Toward the head or, without one, along +z as in glTF.
Vec3d front_of(const Scene& scene, std::span<const Mat4d> rest, std::span<const int> paws) {
  Vec3d middle;
  for (const int paw : paws) middle += rest[paw].column(3) / 4;
  for (std::size_t i = 0; i < rest.size(); ++i) {
    if (name_has_any(scene.joints[i].name, {"head", "neck", "skull"}))
      return normalized((rest[i].column(3) - middle) * Vec3d{1, 0, 1});
  }
  return {0, 0, 1};
}

/// The highest joint that carries this foot and not the other, and whose bone points down.
int hip_above(const Scene& scene, std::span<const Mat4d> rest, int foot, int other) {
  const std::vector<int> chain =
      retargeting::chain_between(scene, retargeting::common_ancestor(scene, foot, other), foot);
  for (std::size_t i = 1; i + 1 < chain.size(); ++i) {
    if (normalized(rest[chain[i + 1]].column(3) - rest[chain[i]].column(3)).y < -0.6)
      return chain[i];
  }
  return foot;
}

Transformd trunk_of(const AnimalLegs& legs, std::span<const Mat4d> model) {
  std::array<Vec3d, 4> hips;
  for (std::size_t i = 0; i < 4; ++i) hips[i] = to_z_up(model[legs[i].hip].column(3));
  return {
      (hips[0] + hips[1] + hips[2] + hips[3]) / 4,
      frame_along(hips[2] + hips[3] - hips[0] - hips[1], hips[0] + hips[2] - hips[1] - hips[3])};
}

}  // namespace

Result<Performer> quadruped_performer(const Scene& scene) {
  const std::vector<Mat4d> rest = standing_rest(scene);
  const std::vector<int> feet = find_feet(scene, rest);
  std::vector<int> paws = paws_of(scene, feet);
  if (paws.size() != 4) {
    return failure(ErrorCode::kNoSolution, "the robot has four legs, but the source stands on " +
                                               std::to_string(paws.size()));
  }
  const Vec3d front = front_of(scene, rest, paws);
  const Vec3d right = cross(front, Vec3d{0, 1, 0});
  const auto along = [&](Vec3d axis) {
    return [&rest, axis](int joint) { return dot(rest[joint].column(3), axis); };
  };
  std::ranges::sort(paws, {}, along(front));
  std::ranges::sort(std::span(paws).first(2), {}, along(right));
  std::ranges::sort(std::span(paws).last(2), {}, along(right));

  constexpr std::array kNames{"left_hind_foot", "right_hind_foot", "left_front_foot",
                              "right_front_foot"};
  Performer performer;
  AnimalLegs legs;
  double floor = rest[paws[0]].column(3).y;
  for (std::size_t i = 0; i < 4; ++i) {
    const int paw = paws[i];
    const bool is_joined = retargeting::common_ancestor(scene, paw, paws[i ^ 1U]) >= 0;
    legs[i] = {is_joined ? hip_above(scene, rest, paw, paws[i ^ 1U]) : paw, paw};
    if (legs[i].hip == paw) {
      return failure(ErrorCode::kNoSolution,
                     "the source's foot '" + scene.joints[paw].name + "' hangs from no leg");
    }
    floor = std::min(floor, rest[paw].column(3).y);
    performer.read.map.push_back({kNames[i], scene.joints[paw].name, ""});
    for (const int joint : feet) {
      if (!retargeting::descends(scene, paw, joint)) continue;
      performer.points.push_back(
          {i, rest[joint].column(3).y, [joint](auto model) { return model[joint].column(3); }});
    }
  }

  const Transformd standing = trunk_of(legs, rest);
  // A back that slopes at rest stands for a level one.
  const Quatd heading =
      frame_along(rotate(standing.rotation, Vec3d{1, 0, 0}) * Vec3d{1, 1, 0}, to_z_up(-right));
  const Quatd levelling = conjugate(standing.rotation) * heading;
  std::array<Vec3d, 4> homes;
  for (std::size_t i = 0; i < 4; ++i)
    homes[i] = rotate(conjugate(heading), to_z_up(rest[paws[i]].column(3)) - standing.translation);
  performer.read.performance = {.leg = standing.translation.z - floor, .has_arms = true};
  performer.pose = [legs, levelling, homes, floor](std::span<const Mat4d> model) {
    const Transformd trunk = trunk_of(legs, model);
    const Quatd rotation = trunk.rotation * levelling;
    PerformancePose pose{trunk.translation - Vec3d{0, 0, floor}, rotation, rotation, rotation};
    for (std::size_t i = 0; i < 4; ++i) {
      const Vec3d foot = to_z_up(model[legs[i].foot].column(3));
      const Vec3d direction = normalized(foot - to_z_up(model[legs[i].hip].column(3)));
      pose.limbs[i] = {direction, direction, rotate(rotation, Vec3d{0, 1, 0}), rotation,
                       rotate(conjugate(rotation), foot - trunk.translation) - homes[i]};
    }
    return pose;
  };
  return performer;
}

}  // namespace tarsus::detail
