#pragma once

#include "play/graph/machine.hpp"
#include "play/matching/library.hpp"

// Where a matched character is asked to go, from its parameters.

namespace tarsus::detail {

/// The range of a take's speed.
inline constexpr double kSlowestTake = 0.55;
inline constexpr double kFastestTake = 1.45;
/// In the graph's sizes a second.
inline constexpr double kStillTake = 0.02;
inline constexpr double kCreeping = 0.1;
/// The radians by which a character at rest may sway.
inline constexpr double kWidestSwivel = 0.12;

[[nodiscard]] inline bool is_at_rest(const GraphData& graph, const Trajectory& path) {
  return length(path.back().position) < kStillTake * graph.size &&
         std::abs(path.back().heading) < 2 * kWidestSwivel;
}

/// The vector of two parameters, along x and z.
[[nodiscard]] inline Vec3d level_of(const GraphState& state, std::span<const int> parameters) {
  return {value_of(state, parameters[0], 0), 0, value_of(state, parameters[1], 0)};
}

/// About y.
[[nodiscard]] inline double angle_between(Vec3d from, Vec3d to) {
  return atan2(cross(from, to).y, dot(from, to));
}

/// The bits of the tags of `only` that are set.
[[nodiscard]] std::uint8_t required_tags(const MotionLibrary& library, const GraphState& state);

/// In the world.
[[nodiscard]] Vec3d wanted_velocity(const GraphData& graph, const MotionLibrary& library,
                                    const GraphState& state);

/// Moves the springs from which the path is predicted.
void follow_velocity(const MotionLibrary& library, Vec3d wanted, double seconds,
                     Matching& matching);

/// The radians by which the character should turn.
[[nodiscard]] double wanted_turn(const GraphData& graph, const MotionLibrary& library,
                                 Vec3d velocity, const GraphState& state);

/// In the root's frame.
[[nodiscard]] Trajectory predict(const GraphData& graph, const MotionLibrary& library,
                                 const GraphState& state);

}  // namespace tarsus::detail
