#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include "bake/compress/affine.hpp"
#include "tarsus/anim/skeleton.hpp"
#include "tarsus/bake/scene.hpp"
#include "tarsus/core/box.hpp"

namespace tarsus::detail {

struct RigJoint {
  /// In the scene and the skeleton.
  std::size_t index;
  /// A slot, or -1.
  int parent;
  /// As the skeleton holds it, rounded to floats.
  Transformd rest;
  /// Metres from the joint to its three points, in the rest pose.
  double shell;
  /// The same along each axis, in the joint's own units.
  Vec3d points;
  /// Metres in one unit of the joint's translation, in the rest pose.
  double parent_size;
  /// How many times over its errors count, where its bound is tighter than the job's; and the most
  /// that those of any joint from it down do.
  double strictness = 1;
  double strictest_below = 1;

  /// How far a point is off, when the joint's matrix in model space is off by `error`.
  [[nodiscard]] Vec3d point_error(const Affine& error, std::size_t point) const {
    return (error.column(point) * points[point] + error.column(3)) * strictness;
  }

  /// The square of the most that any is off.
  [[nodiscard]] double squared_error(const Affine& error) const {
    const Vec3d x = point_error(error, 0);
    const Vec3d y = point_error(error, 1);
    const Vec3d z = point_error(error, 2);
    return std::max({dot(x, x), dot(y, y), dot(z, z)});
  }
};

/// The skeleton as the compressor sees it: in slot order, so parents come first and a subtree is a
/// range, and with the points that the error is measured at.
struct Rig {
  Skeleton skeleton;
  std::vector<RigJoint> joints;
  /// What bounds are measured around: for each joint in source order, and for what never moves.
  std::vector<Box> hulls;
  Box still_hull;

  [[nodiscard]] std::size_t size() const { return joints.size(); }

  /// The parent's entry in an array of matrices by slot.
  [[nodiscard]] const Affine& parent_of(std::size_t slot, const Affine* model) const {
    return joints[slot].parent < 0 ? kIdentityAffine : model[joints[slot].parent];
  }
};

[[nodiscard]] Result<Rig> make_rig(const Scene& scene, std::optional<double> shell);

/// The most that the matrix lengthens one of its axes.
[[nodiscard]] double longest_axis(const Affine& matrix);

}  // namespace tarsus::detail
