#pragma once

#include <span>

#include "tarsus/legs/collision.hpp"

namespace tarsus::detail {

/// The distance between the convex hulls of two sets of points, each in its frame: 0 if they
/// overlap. Once it is known to be `enough`, any number from there up to it may be returned.
[[nodiscard]] double hull_distance(std::span<const Vec3d> a, const LinkFrame& frame_a,
                                   std::span<const Vec3d> b, const LinkFrame& frame_b,
                                   double enough) noexcept;

/// The one that is farthest along `direction`. Requires at least one.
[[nodiscard]] inline Vec3d farthest_along(std::span<const Vec3d> points, Vec3d direction) noexcept {
  const Vec3d* best = points.data();
  double most = dot(*best, direction);
  for (const Vec3d& point : points.subspan(1)) {
    if (const double along = dot(point, direction); along > most) {
      most = along;
      best = &point;
    }
  }
  return *best;
}

}  // namespace tarsus::detail
