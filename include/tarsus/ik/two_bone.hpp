#pragma once

#include <optional>

#include "tarsus/anim/pose.hpp"

namespace tarsus {

/// The joints of two-bone IK: an arm or a leg. Each joint is an ancestor of the next; others may
/// lie between them.
struct Limb {
  int start = 0;
  int middle = 0;
  int end = 0;
  /// The axis, in the middle joint's own frame, about which a positive rotation bends the limb.
  /// Zero keeps the plane that the pose is bent in, which a nearly straight limb defines poorly.
  Vec3 hinge;
};

/// The hinge of a limb as it is bent in this pose, times the sine of the bend.
[[nodiscard]] Vec3 hinge_in(const Pose& pose, const Limb& limb) noexcept;

/// The goal of two-bone IK. Positions are in model space.
struct LimbGoal {
  Vec3 target;
  /// The pole target: a point that the middle joint faces. Without one the limb rotates as little
  /// as it can.
  std::optional<Vec3> pole;
  /// Radians to rotate the limb further, about the line to the target.
  float twist = 0;
  /// The last fraction of the limb's length, from 0 to 1, over which it falls behind the target so
  /// as never to snap straight.
  float softness = 0;
  /// From 0, the pose as it is, to 1.
  float weight = 1;
};

/// Rotates the start and middle joints to bring the end to the target, or as near as it gets, and
/// returns the metres by which it misses. Exact where scales are uniform. Does not allocate.
float solve_two_bone(const Limb& limb, const LimbGoal& goal, Pose& pose) noexcept;

}  // namespace tarsus
