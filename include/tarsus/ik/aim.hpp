#pragma once

#include <span>

#include "tarsus/anim/pose.hpp"

namespace tarsus {

/// One joint of an aim (look-at) IK chain.
struct AimJoint {
  int joint = 0;
  /// Its weight in the rotation, relative to the others'.
  float share = 1;
  /// The most radians that it rotates from the pose.
  float limit = static_cast<float>(kPi);
};

/// The goal of aim (look-at) IK.
struct AimGoal {
  /// In model space.
  Vec3 target;
  /// The line of sight or of fire: its direction and its start, in the last joint's own frame.
  Vec3 forward{0, 0, 1};
  Vec3 offset;
  /// In model space. Joints yaw about this and then pitch towards it, so a level head stays level.
  Vec3 up{0, 1, 0};
  /// From 0, the pose as it is, to 1.
  float weight = 1;
};

/// Rotates the joints, each an ancestor of the next, to point the last at the target. What a limit
/// keeps from one joint falls to those after it. Returns the radians by which the line misses.
/// Does not allocate.
float solve_aim(std::span<const AimJoint> joints, const AimGoal& goal, Pose& pose) noexcept;

}  // namespace tarsus
