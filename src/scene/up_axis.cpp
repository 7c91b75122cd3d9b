#include <algorithm>
#include <array>
#include <cmath>

#include "tarsus/core/names.hpp"
#include "tarsus/scene/axes.hpp"
#include "tarsus/scene/evaluate.hpp"
#include "tarsus/scene/hierarchy.hpp"

// BVH and bare arrays do not say which way is up, and no one sign does either: a person may lie
// down, a floor may be anywhere, and a zero pose may be no pose. So three signs vote: along which
// axis the figure stands in its frames, along which in its zero pose, and along which it touches 0.

namespace tarsus::detail {
namespace {

constexpr int kPosesTried = 15;
/// The cosine of 40 degrees.
constexpr double kStandingCosine = 0.77;
/// Of the figure's size: how far its lowest joint may be from the floor.
constexpr double kFloorSlack = 0.1;
/// One who stands near the origin seems to lie on a floor, but is this far through it.
constexpr double kSunk = 0.025;

struct Biped {
  int hips = -1;
  int head = -1;
  std::vector<int> ankles;
  /// The hips and all below. What they hang from is on the floor along every axis.
  std::vector<int> body;
};

std::optional<Biped> find_biped(const Scene& scene) {
  Biped biped;
  std::vector<bool> in_foot(scene.joints.size());
  const std::vector<std::size_t> order = parents_first(scene);
  for (const std::size_t joint : order) {
    const auto& name = scene.joints[joint].name;
    const int parent = scene.joints[joint].parent;
    const bool is_below_ankle = parent >= 0 && in_foot[parent];
    in_foot[joint] = is_below_ankle || is_ankle_name(name);
    if (in_foot[joint] && !is_below_ankle) biped.ankles.push_back(static_cast<int>(joint));
    if (biped.head < 0 && name_has_any(name, {"neck", "head"}))
      biped.head = static_cast<int>(joint);
  }
  if (biped.ankles.size() != 2 || biped.head < 0) return std::nullopt;
  biped.hips = common_ancestor(scene, biped.ankles[0], biped.ankles[1]);
  for (int joint = 0; joint < std::ssize(order); ++joint) {
    if (descends(scene, joint, biped.hips)) biped.body.push_back(joint);
  }
  return biped.hips < 0 ? std::nullopt : std::optional(biped);
}

struct Signs {
  std::array<int, 3> stands{};
  std::array<int, 3> is_grounded{};
  std::array<int, 3> is_sunk{};

  void add(const Scene& scene, const Biped& biped, std::span<const Mat4d> model) {
    const auto at = [&](int joint) { return model[joint].column(3); };
    const Vec3d legs = at(biped.hips) - (at(biped.ankles[0]) + at(biped.ankles[1])) / 2;
    const Vec3d trunk = at(biped.head) - at(biped.hips);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (normalized(legs)[axis] > kStandingCosine && normalized(trunk)[axis] > kStandingCosine)
        ++stands[axis];
      double lowest = HUGE_VAL;
      for (const int joint : biped.body) {
        const Vec3d tip = transform_point(model[joint], scene.joints[joint].tip.value_or(Vec3d{}));
        lowest = std::min({lowest, model[joint].column(3)[axis], tip[axis]});
      }
      if (std::abs(lowest) < kFloorSlack * (length(legs) + length(trunk))) ++is_grounded[axis];
      if (lowest < -kSunk * (length(legs) + length(trunk))) ++is_sunk[axis];
    }
  }
};

}  // namespace

Axis tell_up_axis(const Scene& scene) {
  const std::optional<Biped> biped = find_biped(scene);
  if (!biped) return Axis::kY;
  std::vector<Mat4d> model = rest_matrices(scene);
  Signs at_rest;
  at_rest.add(scene, *biped, model);
  Signs moving;
  std::vector<Transformd> locals(model.size());
  for (int pose = 0; pose < kPosesTried && !scene.clips.empty(); ++pose) {
    const SourceClip& clip = scene.clips.front();
    evaluate(scene, clip, clip.duration * (pose + 0.5) / kPosesTried, locals);
    to_model_space(scene, locals, model);
    moving.add(scene, *biped, model);
  }

  const auto mostly = [](int poses) { return 2 * poses > kPosesTried ? 1 : 0; };
  const auto posture = [&](std::size_t axis) {
    return mostly(moving.stands[axis]) + at_rest.stands[axis];
  };
  const auto votes = [&](std::size_t axis) {
    return posture(axis) + 2 * mostly(moving.is_grounded[axis]);
  };
  std::size_t up = 1;
  for (const std::size_t axis : {2, 0}) {
    const int least = scene.clips.empty() ? 1 : 2;
    // One who crawls stands along no axis.
    const bool has_only_floor = votes(up) == 0 && moving.is_grounded[axis] >= kPosesTried - 2;
    const bool wins =
        votes(axis) > votes(up) ||
        (votes(axis) == votes(up) && mostly(moving.stands[axis]) + mostly(moving.is_sunk[up]) == 2);
    if ((posture(axis) > 0 || has_only_floor) && votes(axis) >= least && wins) up = axis;
  }
  return static_cast<Axis>(up);
}

}  // namespace tarsus::detail
