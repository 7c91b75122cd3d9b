#pragma once

#include <cmath>

#include "tarsus/core/transform.hpp"

// A *frame* is a rotation that takes x to the left of a part of the body, y to its top and z to
// its front, as they are when the figure stands in a T-pose.

namespace tarsus::retargeting {

inline constexpr Vec3d kLeft{1, 0, 0};
inline constexpr Vec3d kUp{0, 1, 0};
inline constexpr Vec3d kFront{0, 0, 1};

[[nodiscard]] inline Vec3d square_to(Vec3d v, Vec3d unit) { return v - unit * dot(v, unit); }

/// The shortest turn from one direction to another; none if either has no length.
[[nodiscard]] inline Quatd arc(Vec3d from, Vec3d to) {
  const double lengths = length(from) * length(to);
  if (!(lengths > 0)) return {};
  const double w = 1 + dot(from, to) / lengths;
  if (w > 1e-10) return normalized(Quatd::from_parts(cross(from, to) / lengths, w));
  const Vec3d other = std::abs(from.x) < std::abs(from.z) ? kLeft : kFront;
  return Quatd::from_parts(normalized(cross(from, other)), 0);
}

/// The same frame, swung until its own `axis` points along `direction`.
[[nodiscard]] inline Quatd aimed(Quatd frame, Vec3d axis, Vec3d direction) {
  return arc(rotate(frame, axis), direction) * frame;
}

/// The same frame, twisted about its own `axis` until its `other` is as near `direction` as can be.
[[nodiscard]] inline Quatd twisted(Quatd frame, Vec3d axis, Vec3d other, Vec3d direction) {
  const Vec3d local = rotate(conjugate(frame), direction);
  return frame *
         Quatd::from_axis_angle(axis, atan2(dot(cross(other, local), axis), dot(other, local)));
}

}  // namespace tarsus::retargeting
