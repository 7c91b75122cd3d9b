#include "tarsus/anim/mirror.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "bake/edit/steps.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/scene/curves.hpp"
#include "tarsus/scene/evaluate.hpp"

// Mirrors a clip's curves with the runtime's mirror table. The table is affine in each property, so
// every key and tangent is kept.

namespace tarsus::detail {
namespace {

// As fractions of the rig's size. A performer's limbs differ by up to a third of the first.
constexpr double kMostAsymmetry = 0.1;
constexpr double kSamePlace = 0.01;

Vec3d reflected(Vec3d v, const Mirror& mirror) {
  const Vec3d normal = cast<double>(mirror.normal());
  return v - normal * (2 * dot(v, normal));
}

Vec3d image_of(Vec3d point, const Mirror& mirror) {
  return reflected(point, mirror) + cast<double>(mirror.normal()) * (2.0 * mirror.offset());
}

/// The greatest distance from the first paired joint to another. Roots and props may lie far off.
double size_of(std::span<const Mat4d> rest, const Mirror& mirror) {
  std::size_t paired = 0;
  while (paired + 1 < rest.size() && mirror.partner(paired) == paired) ++paired;
  double size = 0;
  for (std::size_t joint = 0; joint < rest.size(); ++joint) {
    if (mirror.partner(joint) == joint) continue;
    size = std::max(size, length(rest[joint].column(3) - rest[paired].column(3)));
  }
  return size;
}

/// Joints whose names say no side, but which face each other under parents that do.
std::vector<std::pair<std::string, std::string>> pairs_by_place(const Scene& scene,
                                                                std::span<const Mat4d> rest,
                                                                const Mirror& mirror,
                                                                double tolerance) {
  std::vector<int> partners(rest.size());
  std::vector<std::vector<int>> children(rest.size() + 1);
  for (int joint = 0; joint < std::ssize(rest); ++joint) {
    partners[joint] = static_cast<int>(mirror.partner(joint));
    children[scene.joints[joint].parent + 1].push_back(joint);
  }
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const std::size_t index : parents_first(scene)) {
    const int joint = static_cast<int>(index);
    const int parent = scene.joints[joint].parent;
    const Vec3d image = image_of(rest[joint].column(3), mirror);
    if (partners[joint] != joint || length(image - rest[joint].column(3)) < 2 * tolerance) continue;
    for (const int other : children[parent < 0 ? 0 : partners[parent] + 1]) {
      if (partners[other] != other || length(image - rest[other].column(3)) > tolerance) continue;
      std::swap(partners[joint], partners[other]);
      pairs.emplace_back(scene.joints[joint].name, scene.joints[other].name);
      break;
    }
  }
  return pairs;
}

JointCurves reflected(JointCurves curves, const Mirror::Reflection& by) {
  const auto each_vector = [](std::optional<Curve>& curve, const Mat3d& matrix, Vec3d shift) {
    for (std::size_t i = 0; curve && i < curve->values.size() / 3; ++i) {
      double* const v = &curve->values[3 * i];
      const bool is_tangent = values_per_key(*curve) == 3 && i % 3 != 1;
      const Vec3d image = matrix * Vec3d{v[0], v[1], v[2]} + (is_tangent ? Vec3d{} : shift);
      std::ranges::copy(std::array{image.x, image.y, image.z}, v);
    }
  };
  each_vector(curves.translation, by.carry, by.shift);
  each_vector(curves.scale, by.reorder, {});
  for (std::size_t i = 0; curves.rotation && i < curves.rotation->values.size(); i += 4) {
    double* const v = &curves.rotation->values[i];
    const Quatd q = by.before * Quatd{v[0], v[1], v[2], v[3]} * by.after;
    std::ranges::copy(std::array{q.x, q.y, q.z, q.w}, v);
  }
  return curves;
}

}  // namespace

Result<Mirror> mirror_of(const Scene& scene) {
  const Result<Skeleton> skeleton = make_skeleton(scene);
  if (!skeleton) return failure(skeleton.error());
  const Result<Mirror> by_name = Mirror::create(*skeleton);
  if (!by_name) {
    return failure(ErrorCode::kBadInput,
                   "cannot mirror, since no joints named as left and right lie apart. Rename a "
                   "pair so, as LeftHand and RightHand");
  }
  const std::vector<Mat4d> rest = rest_matrices(scene);
  const double size = size_of(rest, *by_name);
  const Vec3 normal = by_name->normal();
  if (std::abs(normal.y) > 0.5F) {
    return failure(ErrorCode::kBadInput,
                   "cannot mirror, since the rig's left side is above or below its right. Say "
                   "which axis is `up`");
  }
  // An upright plane keeps the mirrored feet on the floor.
  Result<Mirror> mirror =
      Mirror::create(*skeleton, {.pairs = pairs_by_place(scene, rest, *by_name, kSamePlace * size),
                                 .normal = Vec3{normal.x, 0, normal.z}});
  if (!mirror || mirror->asymmetry() <= kMostAsymmetry * size) return mirror;
  return failure(ErrorCode::kBadInput,
                 "cannot mirror, since the two sides of the rest pose differ by " +
                     to_text(mirror->asymmetry()) +
                     " m. Give a `rig` that rests with both sides alike");
}

void mirror_clip(const Mirror& mirror, SourceClip& clip) {
  std::vector<JointCurves> joints(clip.joints.size());
  std::vector<Transformd> base(clip.additive_base.size());
  for (std::size_t joint = 0; joint < joints.size(); ++joint) {
    const Mirror::Reflection& by = mirror.reflection(joint);
    joints[mirror.partner(joint)] = reflected(std::move(clip.joints[joint]), by);
    if (base.empty()) continue;
    const auto& [translation, rotation, scale] = clip.additive_base[joint];
    base[mirror.partner(joint)] = {by.carry * translation + by.shift,
                                   by.before * rotation * by.after, by.reorder * scale};
  }
  clip.joints = std::move(joints);
  clip.additive_base = std::move(base);
  for (Contact& contact : clip.contacts)
    contact.joint = static_cast<int>(mirror.partner(contact.joint));
  for (RootKey& key : clip.root_motion.path)
    key.placement = {image_of(key.placement.position, mirror), -key.placement.heading};
  clip.root_motion.implied_velocity = reflected(clip.root_motion.implied_velocity, mirror);
}

}  // namespace tarsus::detail
