#pragma once

#include <array>

#include "tarsus/play/foot_planting.hpp"

// One leg in a pose: reading where it is, and bending it to where its foot is to be.

namespace tarsus::detail {

/// A leg as the pose has it: in the world, but over a floor at height 0.
struct AnimatedLeg {
  Vec3d hip;
  Vec3d ball;
  /// From the ball: the ankle, and the sole at the heel, the ball and the tip.
  Vec3d to_ankle;
  std::array<Vec3d, 3> to_sole;
  /// The foot's sideways axis, and its orientation.
  Vec3d side;
  Quatd orientation;
  /// The lengths of the two bones, and from the hip to the ankle.
  double thigh = 0;
  double shin = 0;
  double span = 0;
  /// Radians by which the toes are bent up from how the pose has them.
  double toe_bend = 0;

  [[nodiscard]] double size() const noexcept { return thigh + shin; }
  /// The span beyond which its knee would snap straight.
  [[nodiscard]] double reach() const noexcept;
  /// How far its sole is below the floor, or 0.
  [[nodiscard]] double depth() const noexcept;
  /// Turns the foot about its ball.
  void turn_foot(Quatd rotation) noexcept;
  /// Bends toes that point into the floor, by `weight`, so that the whole leg need not rise for
  /// them.
  void bend_toes(double ball_height, double weight) noexcept;
};

/// `pelvis` is that joint's matrix in the world.
[[nodiscard]] AnimatedLeg measure_leg(const Pose& pose, const PlantedRig& rig,
                                      const PlantedLeg& leg, const Mat4d& pelvis) noexcept;

/// Where a leg is to be, in the world.
struct LegGoal {
  Vec3d hip;
  Vec3d ball;
  /// Of the foot, from how the pose has it.
  Quatd rotation;
  /// From 0 for a foot that is held to 1 for one that swings.
  double freedom = 0;
};

struct SolvedLeg {
  Vec3d ankle;
  Quatd orientation;
  /// The part of that by which the heel was raised, and what turns the toes after it.
  Quatd heel_raise;
  Quatd toe_bend;
  /// What multiplies the bones' lengths.
  double scale = 1;
  /// A knee that its pose bends the wrong way by more than this sine stays so.
  double most_overextension = 0;
};

/// Finds how the leg gets its foot there, or as near as it can. `gait` is as in PlantedBody.
/// Negative `seconds` start the filter anew.
[[nodiscard]] SolvedLeg reach_for(const AnimatedLeg& leg, const LegGoal& goal, double stretch,
                                  double gait, double seconds, FilteredLeg& filtered) noexcept;

/// Requires a leg in model space.
void pose_leg(const PlantedLeg& leg, const SolvedLeg& solved, Pose& pose) noexcept;

}  // namespace tarsus::detail
