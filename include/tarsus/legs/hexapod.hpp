#pragma once

#include <array>

#include "tarsus/legs/posing.hpp"

// The hexapod of github.com/mithi/hexapod, for those who come from that simulator. Its frame has x
// to the right and y forward; its legs run anticlockwise from the right middle one; all of its mass
// is at the body's origin. Units are metres and radians, as everywhere.

namespace tarsus {

/// The body's size and the legs' lengths.
struct HexapodDimensions {
  /// The corner hips are at (±front, ±side) and the others at (±middle, 0).
  double front = 0.1;
  double side = 0.1;
  double middle = 0.1;
  double coxa = 0.1;
  double femur = 0.1;
  double tibia = 0.1;
};

/// A pose as the simulator's inverse kinematics page gives it.
struct HexapodSliders {
  /// Fractions of `middle`, `side` and `tibia`.
  Vec3d shift;
  /// The rotation Rx Ry Rz, about the point on the ground under the body.
  Vec3d turn;
  double hip_stance = 0;
  double leg_stance = 0;
};

/// In the world.
struct HexapodPoints {
  std::array<Vec3d, 6> hips;
  std::array<Vec3d, 6> feet;
  Vec3d x_axis{1, 0, 0};
  Vec3d z_axis{0, 0, 1};
};

/// A robot, and the goal to solve it for.
struct HexapodPose {
  Robot robot;
  PoseGoal goal;
};

// Each fails with kBadInput on a length that no leg can have.

[[nodiscard]] Result<Robot> reference_hexapod(const HexapodDimensions& dimensions);

[[nodiscard]] Result<HexapodPose> hexapod_pose(const HexapodDimensions& dimensions,
                                               const HexapodSliders& sliders);

/// The body's shape comes from the hips, and its origin is their middle. Fails if the axes are not
/// at right angles.
[[nodiscard]] Result<HexapodPose> hexapod_pose(const HexapodDimensions& dimensions,
                                               const HexapodPoints& points);

}  // namespace tarsus
