#include "play/matching/wanted_path.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

// The path comes from critically damped springs, as in Holden's "Code vs Data Driven Displacement".

namespace tarsus::detail {
namespace {

/// In the graph's sizes a second.
constexpr double kTopSpeed = 100;

double stiffness_of(const MotionLibrary& library) {
  return 2 * std::numbers::ln2 / library.response;
}

/// The facing nearest to the wanted one with which the library can go at about this velocity.
Vec3d possible_facing(const MotionLibrary& library, std::uint8_t required, Vec3d facing,
                      Vec3d velocity) {
  constexpr double kStep = 2 * kPi / kBearings;
  const auto fastest = [&](std::size_t i) {
    double most = 0;
    for (const auto& [speed, row] : library.gaits[i]) {
      if (library.only.empty() || library.tags[row] % (1U << library.only.size()) == required)
        most = std::max(most, speed);
    }
    return most;
  };
  double needed = 0;
  for (std::size_t i = 0; i < kBearings; ++i) needed = std::max(needed, fastest(i));
  needed = std::min(needed, length(velocity) / (1.1 * kFastestTake));
  const double bearing = angle_between(facing, velocity);
  double least = kPi;
  for (std::size_t i = 0; i < kBearings; ++i) {
    const double apart = std::remainder(bearing - kStep * static_cast<double>(i), 2 * kPi);
    if (fastest(i) >= needed && std::abs(apart) <= std::abs(least)) least = apart;
  }
  // A take can veer by the rest.
  constexpr double kSlack = 0.25 * kStep;
  return needed == 0 ? facing : turned(facing, least - std::clamp(least, -kSlack, kSlack));
}

}  // namespace

std::uint8_t required_tags(const MotionLibrary& library, const GraphState& state) {
  unsigned bits = 0;
  for (std::size_t bit = 0; bit < library.only.size(); ++bit)
    bits |= (value_of(state, library.only[bit], 0) >= 0.5F ? 1U : 0U) << bit;
  return static_cast<std::uint8_t>(bits);
}

Vec3d wanted_velocity(const GraphData& graph, const MotionLibrary& library,
                      const GraphState& state) {
  const std::span<const int> path = library.path;
  Vec3d wanted =
      path.empty()
          ? level_of(state, library.velocity)
          : (level_of(state, path.subspan(4)) - level_of(state, path.subspan(2))) / kPathStep;
  // A game that moves the root need not say where it is going.
  if (state.inner.pace.is_driven != 0 && wanted == Vec3d{})
    wanted = turned(cast<double>(state.inner.pace.velocity), state.root.heading);
  const double most = kTopSpeed * graph.size;
  return dot(wanted, wanted) > most * most ? normalized(wanted) * most : wanted;
}

void follow_velocity(const MotionLibrary& library, Vec3d wanted, double seconds,
                     Matching& matching) {
  const double stiffness = stiffness_of(library);
  const double decay = exp(-stiffness * seconds);
  for (const std::size_t axis : {0, 1}) {
    Sprung& spring = matching.velocity[axis];
    const double away = spring.value - wanted[2 * axis];
    const double slope = spring.rate + away * stiffness;
    // It would otherwise near the goal for ever, through numbers that are slow to work with.
    const bool has_arrived = std::abs(away) + std::abs(slope) < 1e-6;
    spring.value =
        static_cast<float>(wanted[2 * axis] + (has_arrived ? 0 : decay * (away + slope * seconds)));
    spring.rate =
        has_arrived ? 0 : static_cast<float>(decay * (spring.rate - slope * stiffness * seconds));
  }
}

double wanted_turn(const GraphData& graph, const MotionLibrary& library, Vec3d velocity,
                   const GraphState& state) {
  Vec3d facing = library.facing.empty() ? Vec3d{} : level_of(state, library.facing);
  const bool follows =
      state.inner.pace.is_driven == 0 && length(velocity) > kStillTake * graph.size;
  if (follows)
    facing = facing == Vec3d{}
                 ? velocity
                 : possible_facing(library, required_tags(library, state), facing, velocity);
  return facing == Vec3d{}
             ? 0
             : angle_between(turned(library.features.front, state.root.heading), facing);
}

Trajectory predict(const GraphData& graph, const MotionLibrary& library, const GraphState& state) {
  const Vec3d wanted = wanted_velocity(graph, library, state);
  const auto& [x, z] = state.inner.matching.velocity;
  const double stiffness = stiffness_of(library);
  const Vec3d away = Vec3d{x.value, 0, z.value} - wanted;
  const Vec3d slope = Vec3d{x.rate, 0, z.rate} + away * stiffness;
  const double turn = wanted_turn(graph, library, wanted, state);
  const double step_decay = exp(-stiffness * kPathStep);
  Trajectory trajectory;
  double decay = 1;
  for (std::size_t i = 0; i < kPathPoints; ++i) {
    const double time = kPathStep * static_cast<double>(i + 1);
    decay *= step_decay;
    const double arrived = 1 - decay * (1 + stiffness * time);
    const Vec3d way =
        library.path.empty()
            ? wanted * time + (away * (1 - decay) + slope * (arrived / stiffness)) / stiffness
            : level_of(state, std::span(library.path).subspan(2 * i));
    trajectory[i] = {turned(way, -state.root.heading), turn * arrived};
  }
  return trajectory;
}

}  // namespace tarsus::detail
