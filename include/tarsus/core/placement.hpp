#pragma once

#include "tarsus/core/math.hpp"
#include "tarsus/core/transform.hpp"

namespace tarsus {

/// A root transform of position and yaw: where an upright character stands, or a step from one such
/// place to the next. In doubles, so that steps add up without drift far from the origin.
struct Placement {
  Vec3d position;
  /// Radians about +y. Not wrapped: two full turns are 4 pi.
  double heading = 0;

  friend constexpr bool operator==(const Placement& a, const Placement& b) noexcept = default;
};

/// `v` rotated by `heading` about +y.
[[nodiscard]] inline Vec3d turned(Vec3d v, double heading) noexcept {
  if (heading == 0) return v;
  const auto [sine, cosine] = sin_cos(heading);
  return {v.x * cosine + v.z * sine, v.y, v.z * cosine - v.x * sine};
}

/// Where a character at `from` is after `step`, which is in its own frame.
[[nodiscard]] inline Placement operator*(const Placement& from, const Placement& step) noexcept {
  return {from.position + turned(step.position, from.heading), from.heading + step.heading};
}

/// The step that leads from `from` to `to`.
[[nodiscard]] inline Placement step_between(const Placement& from, const Placement& to) noexcept {
  return {turned(to.position - from.position, -from.heading), to.heading - from.heading};
}

/// Position and heading each in a straight line: exactly `a` at t = 0.
[[nodiscard]] constexpr Placement lerp(const Placement& a, const Placement& b, double t) noexcept {
  return {lerp(a.position, b.position, t), a.heading + (b.heading - a.heading) * t};
}

/// From the character's model space to the world.
[[nodiscard]] inline Transformd to_transform(const Placement& placement) noexcept {
  return {placement.position, Quatd::from_axis_angle({0, 1, 0}, placement.heading)};
}

}  // namespace tarsus
