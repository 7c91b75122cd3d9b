#pragma once

#include "tarsus/anim/pose.hpp"

// Reading and rotating single joints in model space, in doubles. Solvers find the few matrices that
// they need for themselves, so a caller has none to keep up to date between them.

namespace tarsus::detail {

[[nodiscard]] inline int parent_of(const Skeleton& skeleton, int joint) noexcept {
  return skeleton.joints()[joint].parent;
}

[[nodiscard]] bool is_above(const Skeleton& skeleton, int ancestor, int joint) noexcept;

/// The joint's matrix in the space of `ancestor`, or in model space for -1. For joint -1 too.
[[nodiscard]] Mat4d matrix_in(const Pose& pose, int joint, int ancestor = -1) noexcept;

/// The rotation in a matrix. A mirror counts as a reflection through the origin, which leaves the
/// axes of rotations as they are.
[[nodiscard]] Quatd orientation_of(const Mat4d& matrix) noexcept;

/// Applies a rotation in model space to a joint whose parent has this orientation.
void rotate_joint(Pose& pose, int joint, Quatd parent, Quatd delta) noexcept;

/// The angle about a unit axis from one vector to another.
[[nodiscard]] double angle_about(Vec3d axis, Vec3d from, Vec3d to) noexcept;

}  // namespace tarsus::detail
