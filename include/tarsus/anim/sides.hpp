#pragma once

#include <vector>

#include "tarsus/anim/skeleton.hpp"
#include "tarsus/core/vec3.hpp"

// Which way a body faces, from its left and right. That holds in any pose, whatever the axes of its
// joints are, and even if its rest pose is no pose.

namespace tarsus::detail {

struct Sides {
  struct Pair {
    int left = 0;
    int right = 0;
    /// The joint on the centre line that both hang from, or -1.
    int girdle = -1;
  };
  /// The first two pairs of each limb, by their names. Parents first.
  std::vector<Pair> pairs;
  /// Where the rest pose faces, if its two sides match; else zero.
  Vec3d rest_front;
};

[[nodiscard]] Sides find_sides(const Skeleton& skeleton);

/// The level direction that a body faces, whose left is this way.
[[nodiscard]] constexpr Vec3d front_of(Vec3d left) noexcept { return {-left.z, 0, left.x}; }

/// The axis that a rig is built along, if its clips face this way in the mean. Most face along z,
/// though a side step may turn the body far from that.
[[nodiscard]] constexpr Vec3d front_axis(Vec3d facing) noexcept {
  if (facing.x * facing.x > 9 * facing.z * facing.z) return {facing.x < 0 ? -1.0 : 1.0, 0, 0};
  return {0, 0, facing.z < 0 ? -1.0 : 1.0};
}

}  // namespace tarsus::detail
