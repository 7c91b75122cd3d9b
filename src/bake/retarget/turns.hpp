#pragma once

#include <cmath>

#include "tarsus/core/transform.hpp"

// A *frame* is a rotation that takes x to the left of a part of the body, y to its top and z to
// its front, as they are when the figure stands in a T-pose.

namespace tarsus::retargeting {

inline constexpr Vec3d kLeft{1, 0, 0};
inline constexpr Vec3d kUp{0, 1, 0};
inline constexpr Vec3d kFront{0, 0, 1};

/// The same frame, swung until its own `axis` points along `direction`.
[[nodiscard]] inline Quatd aimed(Quatd frame, Vec3d axis, Vec3d direction) {
  return shortest_arc(rotate(frame, axis), direction) * frame;
}

/// The same frame, twisted about its own `axis` until its `other` is as near `direction` as can be.
[[nodiscard]] inline Quatd twisted(Quatd frame, Vec3d axis, Vec3d other, Vec3d direction) {
  const Vec3d local = rotate(conjugate(frame), direction);
  return frame *
         Quatd::from_axis_angle(axis, atan2(dot(cross(other, local), axis), dot(other, local)));
}

}  // namespace tarsus::retargeting
