#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "tarsus/core/vec3.hpp"

// What a GraphState holds of its strides. Not part of the interface.

namespace tarsus::detail {

/// How far a state has played: in strides or laps where clips are synced, and in seconds.
struct StateClock {
  double phase = 0;
  double seconds = 0;
};

/// What the world tells a graph about the strides that it should take.
struct Pace {
  /// Metres a second over the ground, in model space, while the game moves the root.
  Vec3 velocity;
  std::uint8_t is_driven = 0;
  /// Whether the gait plays backwards, to go against its own direction.
  std::uint8_t is_reversed : 1 = 0;
  /// In 127ths: how far a blend that goes sideways has changed from forward gaits to backward ones.
  std::uint8_t backness : 7 = 0;
  /// What is left of easing the steps into the pose, in 65,536ths of a start from standing.
  std::uint16_t start_left = 0;
  /// The length of a step that fits the stairs underfoot, or 0.
  float step_length = 0;

  /// From 0 to 1: how far the strides follow the velocity, and the stairs.
  float drive = 0;
  float stairs = 0;
  /// The step length and the velocity after smoothing, the second in two passes.
  float smooth_step = 0;
  Vec3 half_smooth_velocity;
  Vec3 smooth_velocity;
};

/// The most clips that play at once, over all the spaces of a tree.
inline constexpr std::size_t kMaxBlended = 12;

/// A number on a spring, and its change in a second.
struct Sprung {
  float value = 0;
  float rate = 0;
};

/// What shows of a blend whose weights are smoothed.
struct SmoothedBlend {
  /// Which state's it is, or 0.
  std::uint16_t node = 0;
  /// The clips that play, and their weights in the pose.
  std::uint16_t count = 0;
  std::array<std::uint8_t, kMaxBlended> leaves{};
  std::array<Sprung, kMaxBlended> weights{};
  /// How its strides are warped, and to what velocity.
  Sprung rate;
  Sprung stride;
  float angle = 0;
  Vec3 wanted;
};

/// Whether one that came as bytes is safe to play.
[[nodiscard]] inline bool is_sane(const Pace& pace) noexcept {
  const auto is_within = [](float number, float most) { return number >= 0 && number <= most; };
  return is_within(length(pace.velocity) + length(pace.half_smooth_velocity) +
                       length(pace.smooth_velocity),
                   1e12F) &&
         is_within(pace.step_length, 1e6F) && is_within(pace.smooth_step, 1e6F) &&
         is_within(pace.drive, 1) && is_within(pace.stairs, 1);
}

}  // namespace tarsus::detail
