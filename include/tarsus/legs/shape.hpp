#pragma once

#include <span>
#include <vector>

#include "tarsus/core/transform.hpp"

namespace tarsus {

/// A convex solid: all that is within `radius` of the convex hull of `points`. One point makes a
/// ball, and two make a capsule.
struct ConvexShape {
  std::vector<Vec3d> points;
  double radius = 0;
};

/// About the origin.
[[nodiscard]] ConvexShape box_shape(Vec3d size);
/// About the origin, along z. It is a prism of 16 sides, within 1 % of the radius.
[[nodiscard]] ConvexShape cylinder_shape(double radius, double length);
/// The convex hull of a mesh's vertices, reduced to at most 64 of them and a radius that makes up
/// for the rest. Requires finite vertices, and at least one.
[[nodiscard]] ConvexShape hull_shape(std::span<const Vec3d> vertices);

[[nodiscard]] ConvexShape transformed(const Transformd& frame, ConvexShape shape);

}  // namespace tarsus
