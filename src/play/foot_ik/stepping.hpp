#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

#include "tarsus/play/foot_planting.hpp"

// What the source of a pose tells foot IK about its steps. Places are in model space.

namespace tarsus::detail {

struct FootForecast {
  enum class Phase : std::uint8_t {
    /// Down, with no step to come: it takes its own when it has to.
    kStanding,
    kStance,
    kSwing,
    /// Up, with no landing to come.
    kFree
  };

  Phase phase = Phase::kFree;
  /// Of a swing, in seconds: all of it, what is left, and what is left to the next mid-stance.
  double swing = 0;
  double to_landing = 0;
  double to_middle = 0;

  /// Whether a gait says where its ball is: now, as it comes to rest, and at that mid-stance.
  bool has_track = false;
  Vec3d now;
  Vec3d arriving;
  Vec3d middle;

  /// What moves the ball from where the pose has it to where it is in step with itself.
  Vec3d retiming;
  /// What its strides are warped about.
  Vec3d centre;
  /// How low the two joints get.
  double ankle_floor = 0;
  double ball_floor = 0;
  /// How far below the floor the clips of a fade have its sole. Any more comes of blending them.
  double meant_depth = std::numeric_limits<double>::infinity();
};

struct Stepping {
  /// From 0 to 1: how far feet are held on the ground, and how much of the pose is a gait.
  double grip = 1;
  double gait = 0;
  /// As in Pace.
  double stairs = 0;
  /// The direction of that gait's own strides, and how they are warped.
  Vec3d direction;
  double stride = 1;
  double angle = 0;
  /// The root's, without the sway within a stride, and the length of a step at that.
  Vec3d velocity;
  double step_length = 0;
  /// The seconds for which motion warping will go on dragging the body from its clip's way.
  double drag = 0;
  /// Whether the feet follow an action.
  bool is_action = false;
  std::array<FootForecast, kMaxPlantedLegs> feet;
};

/// From 0 to 1: how far a gait of this weight keeps soles out of the floor. A little of one is
/// enough to tip a standing foot into it.
[[nodiscard]] inline double shown_gait(double weight) noexcept {
  return std::min(16 * weight, 1.0);
}

/// The seconds at each end of a swing in which a foot is let go, or brought to rest.
struct Ramp {
  double seconds = 0;
  /// The body must not get far from a foot that is held, so at speed the ramp begins this far
  /// inside the stance.
  double overlap = 0;
};

[[nodiscard]] inline Ramp ramp_for(double swing, double speed, double size) noexcept {
  constexpr double kMostOfSwing = 0.21;
  constexpr double kFarthest = 0.1;
  constexpr double kShortest = 0.085;
  const double outside = kFarthest * size / (speed + 1e-9);
  const double seconds = std::min(kMostOfSwing * swing, std::max(outside, kShortest));
  return {seconds, std::max(seconds - outside, 0.0) / 2};
}

}  // namespace tarsus::detail
