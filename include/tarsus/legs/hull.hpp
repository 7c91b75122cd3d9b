#pragma once

#include <span>

#include "tarsus/legs/shape.hpp"

namespace tarsus {

/// The convex hull of a mesh's vertices, without those that stand out from it by less than 1/3000
/// of its diagonal. Unlike hull_shape(), it may have any number of points, and has no radius.
/// Requires finite vertices, and at least one.
[[nodiscard]] ConvexShape exact_hull_shape(std::span<const Vec3d> vertices);
/// As cylinder_shape(), but within 1/4000 of the radius.
[[nodiscard]] ConvexShape exact_cylinder_shape(double radius, double length);
/// About the origin, with these half axes, and within 1/300 of the longest.
[[nodiscard]] ConvexShape exact_ellipsoid_shape(Vec3d half);

}  // namespace tarsus
