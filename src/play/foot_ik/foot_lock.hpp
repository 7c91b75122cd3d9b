#pragma once

#include "play/foot_ik/leg.hpp"
#include "play/foot_ik/stepping.hpp"
#include "play/foot_ik/terrain.hpp"

// Where one foot goes, whatever the leg above it has to do.

namespace tarsus::detail {

/// What all the feet share in a frame.
struct FootFrame {
  double seconds = 0;
  Placement root;
  /// The root's, in the world.
  Vec3d velocity;
  double yaw_rate = 0;
  Terrain terrain;
  /// The height of the ground under the root, or of a root that has none.
  double floor = 0;
  /// The floor that the body rode on in the last frame: its height at the root, and its slope.
  double body = 0;
  Vec3d lean;
  bool is_airborne = false;
  /// As in Stepping, PlantedBody and PlantedRig.
  double grip = 1;
  double gait = 0;
  double air = 0;
  double align = 1;
  /// From 0 to 1: how far soles are kept out of the floor, whatever their clips mean.
  double solidity = 0;
  /// Whether a warp drags the body, or has left the feet behind; and as in Stepping.
  bool is_dragged = false;
  double drag = 0;
};

/// One foot in one frame.
struct Foot {
  const FootFrame* frame;
  const PlantedLeg* shape;
  const AnimatedLeg* leg;
  const FootForecast* forecast;
  PlantedFoot* state;
};

/// Puts it straight on the ground, as if it had always been there.
void begin_foot(const Foot& foot);

/// Above 1, a foot that is down wants to take a step of its own.
[[nodiscard]] double strain_of(const Foot& foot) noexcept;
/// Whether it is left so far behind a dragged body that it cannot wait for another to land.
[[nodiscard]] bool must_leap(const Foot& foot) noexcept;
void begin_own_step(const Foot& foot) noexcept;

/// Lets the frame's time pass.
void move_foot(const Foot& foot);

/// Where its ball is to be and how it is turned, clear of the ground. The hip is left as animated.
[[nodiscard]] LegGoal place_foot(const Foot& foot);

/// How far inside the ground a foot is that its leg has left short of its goal, or moved off it.
[[nodiscard]] double depth_if_short(const Foot& foot, const LegGoal& goal, const SolvedLeg& solved);

}  // namespace tarsus::detail
