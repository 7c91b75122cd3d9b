#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "tarsus/legs/robot.hpp"

// From joint angles to how the robot stands on level ground.

namespace tarsus {

/// A static equilibrium on level ground.
struct Rest {
  /// World from body. Its translation's z is the body's height.
  Transformd body;
  /// The world's z in the body's frame.
  Vec3d up;
  /// The body's rotation is the least that levels it, and then this yaw about the world's z.
  double twist = 0;
  /// For each leg, Leg::points in the world.
  std::vector<std::vector<Vec3d>> points;
  /// Those with a foot, a knee or a coxa's end within 1 mm of the ground, or within a hundredth of
  /// their length if that is less.
  std::vector<std::size_t> planted_legs;
  Vec3d centre_of_mass;
  /// Of all the points that are down: see stability_margin.
  double margin = 0;
  /// Those of `planted_legs` whose foot is down. The others kneel, or lie under the body.
  std::vector<std::size_t> planted_feet;
  /// Whether a hip or a shape of the body is on the ground.
  bool is_body_down = false;
};

/// The most level way in which three legs, flat soles or the body's shapes, carry the robot,
/// upright and with no point underground. Fails with kNoSolution if there is none: the robot is
/// unstable.
///
/// Angles alone do not say which way a robot faces. Given the rest that it came `from`, it is
/// placed so that feet that stay down move least. Otherwise it is over the origin, and is turned
/// only if the legs that it stands on are all swung by one angle, as if they had been at zero.
[[nodiscard]] Result<Rest> settle(const Robot& robot, std::span<const double> angles,
                                  const Rest* from = nullptr);

/// Each leg's Leg::points in the body's frame.
[[nodiscard]] std::vector<std::vector<Vec3d>> leg_points(const Robot& robot,
                                                         std::span<const double> angles);

}  // namespace tarsus
