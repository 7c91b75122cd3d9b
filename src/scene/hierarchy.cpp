#include "tarsus/scene/hierarchy.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>

#include "tarsus/scene/curves.hpp"
#include "tarsus/scene/evaluate.hpp"

namespace tarsus::detail {
namespace {

/// Exporters leave a few 32-bit roundings between the axes of an even scale.
constexpr double kScaleTolerance = 1e-6;

bool is_tangent(const Curve& curve, std::size_t value_index) {
  return curve.interpolation == Interpolation::kCubic && value_index % 3 != 1;
}

bool is_constant(const std::optional<Curve>& curve, std::size_t width) {
  if (!curve) return true;
  const std::span<const double> first = key_value(*curve, 0, width);
  for (std::size_t i = 0; i < curve->values.size(); ++i) {
    if (curve->values[i] != (is_tangent(*curve, i / width) ? 0 : first[i % width])) return false;
  }
  return true;
}

bool moves_only_in_steps(const JointInClip& link) {
  const auto steps = [](const std::optional<Curve>& curve, std::size_t width) {
    return !curve || curve->interpolation == Interpolation::kStep || is_constant(curve, width);
  };
  const JointCurves& curves = *link.curves;
  return steps(curves.translation, 3) && steps(curves.rotation, 4) && steps(curves.scale, 3);
}

/// Replaces each value and tangent by what `change(vector, is_tangent)` makes of it.
template <class Change>
void change_vectors(std::optional<Curve>& curve, Change change) {
  if (!curve) return;
  for (std::size_t i = 0; i < curve->values.size() / 3; ++i) {
    const std::span<double> v = std::span(curve->values).subspan(3 * i, 3);
    const Vec3d changed = change(Vec3d{v[0], v[1], v[2]}, is_tangent(*curve, i));
    std::ranges::copy(std::array{changed.x, changed.y, changed.z}, v.begin());
  }
}

}  // namespace

std::vector<int> ancestors_of(const Scene& scene, int joint) {
  std::vector<int> joints;
  for (; joint >= 0; joint = scene.joints[joint].parent) joints.push_back(joint);
  return joints;
}

bool descends(const Scene& scene, int joint, int ancestor) {
  while (joint >= 0 && joint != ancestor) joint = scene.joints[joint].parent;
  return joint >= 0;
}

int common_ancestor(const Scene& scene, int a, int b) {
  const std::vector<int> above_a = ancestors_of(scene, a);
  const std::vector<int> above_b = ancestors_of(scene, b);
  const auto parting =
      std::mismatch(above_a.rbegin(), above_a.rend(), above_b.rbegin(), above_b.rend()).first;
  return parting == above_a.rbegin() ? -1 : *std::prev(parting);
}

std::vector<int> chain_between(const Scene& scene, int top, int bottom) {
  const std::vector<int> above = ancestors_of(scene, bottom);
  const auto found = std::find(above.rbegin(), above.rend(), top);
  return found == above.rend() ? std::vector{top, bottom} : std::vector(found, above.rend());
}

bool keeps_shape(const Transformd& transform) noexcept {
  const Vec3d scale = transform.scale;
  const double slack = std::abs(scale.x) * kScaleTolerance;
  return std::abs(scale.x) > kScaleTolerance && std::abs(scale.y - scale.x) <= slack &&
         std::abs(scale.z - scale.x) <= slack;
}

Transformd undo(const Transformd& transform) noexcept {
  const Quatd rotation = conjugate(normalized(transform.rotation));
  const Vec3d scale{1 / transform.scale.x, 1 / transform.scale.y, 1 / transform.scale.z};
  return {scale * rotate(rotation, -transform.translation), rotation, scale};
}

bool is_still(const JointCurves& curves) {
  return is_constant(curves.translation, 3) && is_constant(curves.rotation, 4) &&
         is_constant(curves.scale, 3);
}

void premultiply(const Transformd& prefix, JointCurves& curves, Transformd& rest) {
  rest = prefix * rest;
  change_vectors(curves.translation, [&](Vec3d vector, bool tangent) {
    return tangent ? rotate(prefix.rotation, prefix.scale * vector)
                   : transform_point(prefix, vector);
  });
  change_vectors(curves.scale,
                 [&](Vec3d vector, bool /*tangent*/) { return prefix.scale * vector; });
  if (!curves.rotation) return;
  for (std::size_t i = 0; i < curves.rotation->values.size(); i += 4) {
    const std::span<double> v = std::span(curves.rotation->values).subspan(i, 4);
    const Quatd rotated = prefix.rotation * Quatd{v[0], v[1], v[2], v[3]};
    std::ranges::copy(std::array{rotated.x, rotated.y, rotated.z, rotated.w}, v.begin());
  }
}

Resampled resample(const Transformd& prefix, std::span<const JointInClip> chain,
                   const std::shared_ptr<const std::vector<double>>& times) {
  const bool steps = std::ranges::all_of(chain, moves_only_in_steps);
  Curve translation{steps ? Interpolation::kStep : Interpolation::kLinear, times};
  Curve rotation = translation;
  Curve scale = translation;
  bool lost_shear = false;
  for (const double time : *times) {
    Transformd product = prefix;
    for (const JointInClip& link : chain) {
      const Transformd local = evaluate(*link.curves, link.rest, time);
      if (keeps_shape(product)) {
        product = product * local;
      } else {
        const Mat4d matrix = to_matrix(product) * to_matrix(local);
        lost_shear = lost_shear || is_sheared(matrix);
        product = decompose(matrix);
      }
    }
    const auto [t, r, s] = product;
    translation.values.insert(translation.values.end(), {t.x, t.y, t.z});
    rotation.values.insert(rotation.values.end(), {r.x, r.y, r.z, r.w});
    scale.values.insert(scale.values.end(), {s.x, s.y, s.z});
  }
  return {{std::move(translation), std::move(rotation), std::move(scale)}, lost_shear};
}

void prune_joints(Scene& scene, const std::vector<bool>& kept) {
  // Where each old joint is among the new ones.
  std::vector<Socket> places;
  std::vector<bool> is_bare(kept.size(), true);
  std::vector<SourceJoint> joints;
  for (std::size_t i = 0; i < kept.size(); ++i) {
    SourceJoint& joint = scene.joints[i];
    const Socket above = joint.parent < 0 ? Socket{} : places[joint.parent];
    if (joint.parent >= 0) is_bare[joint.parent] = false;
    if (kept[i]) {
      places.push_back({.joint = static_cast<int>(joints.size())});
      joint.parent = above.joint;
      joints.push_back(std::move(joint));
    } else {
      places.push_back({joint.name, above.joint, above.joint_from_socket * to_matrix(joint.rest)});
    }
  }
  scene.joints = std::move(joints);

  for (SourceSkin& skin : scene.skins) {
    for (int& joint : skin.joints) joint = places[joint].joint;
  }
  for (SourceMesh& mesh : scene.meshes) {
    if (mesh.joint < 0) continue;
    is_bare[mesh.joint] = false;
    mesh.joint_from_mesh = places[mesh.joint].joint_from_socket * mesh.joint_from_mesh;
    mesh.joint = mesh.skin < 0 ? places[mesh.joint].joint : -1;
  }
  for (std::size_t i = 0; i < kept.size(); ++i) {
    if (!kept[i] && is_bare[i]) scene.sockets.push_back(places[i]);
  }
  for (SourceClip& clip : scene.clips) {
    std::vector<JointCurves> curves;
    for (std::size_t i = 0; i < kept.size(); ++i) {
      if (kept[i]) curves.push_back(std::move(clip.joints[i]));
    }
    clip.joints = std::move(curves);
  }
}

}  // namespace tarsus::detail
