#pragma once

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
  std::uint32_t is_driven = 0;
  /// The length of a step that fits the stairs underfoot, or 0.
  float step_length = 0;
  std::uint32_t unused = 0;
};

/// Whether one that came as bytes is safe to play.
[[nodiscard]] inline bool is_sane(const Pace& pace) noexcept {
  return length(pace.velocity) < 1e6F && pace.step_length >= 0 && pace.step_length < 1e6F;
}

}  // namespace tarsus::detail
