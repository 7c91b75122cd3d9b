#pragma once

#include <cstddef>
#include <limits>

#include "tarsus/core/matrix.hpp"
#include "tarsus/core/vec3.hpp"

namespace tarsus {

/// An axis-aligned bounding box (AABB). By default it holds nothing.
struct Box {
  static constexpr float kFar = (std::numeric_limits<float>::max)();

  Vec3 low{kFar, kFar, kFar};
  Vec3 high{-kFar, -kFar, -kFar};

  /// Whether it holds nothing; and whether it holds a point, which may be on a face.
  [[nodiscard]] constexpr bool empty() const noexcept { return low.x > high.x; }

  [[nodiscard]] constexpr bool contains(Vec3 point) const noexcept {
    return low.x <= point.x && low.y <= point.y && low.z <= point.z && point.x <= high.x &&
           point.y <= high.y && point.z <= high.z;
  }

  friend constexpr bool operator==(const Box& a, const Box& b) noexcept = default;
};

/// The smallest box that holds both.
[[nodiscard]] constexpr Box merged(Box a, const Box& b) noexcept {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (b.low[axis] < a.low[axis]) a.low[axis] = b.low[axis];
    if (b.high[axis] > a.high[axis]) a.high[axis] = b.high[axis];
  }
  return a;
}

/// The smallest box that holds `box` once an affine matrix has moved it.
[[nodiscard]] constexpr Box transform_box(const Mat4& matrix, const Box& box) noexcept {
  if (box.empty()) return {};
  Box moved{matrix.column(3), matrix.column(3)};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const Vec3 a = matrix.column(axis) * box.low[axis];
    const Vec3 b = matrix.column(axis) * box.high[axis];
    const Box reach = merged({a, a}, {b, b});
    moved = {moved.low + reach.low, moved.high + reach.high};
  }
  return moved;
}

}  // namespace tarsus
