#pragma once

#include "play/foot_ik/stepping.hpp"
#include "play/graph/graph_data.hpp"

namespace tarsus::detail {

/// The steps that the clips on these legs are about to take. `velocity` is the root's, in model
/// space.
[[nodiscard]] Stepping forecast_steps(const GraphData& graph, const GraphState& state,
                                      std::span<const PlantedLeg> legs, Vec3d velocity) noexcept;

/// A gait that leaves the root alone is on a treadmill, until the game moves that.
[[nodiscard]] inline double grip_of_gaits(const Node& node, const GraphState& state) noexcept {
  return node.root_motion ? 1 : state.inner.pace.drive;
}

}  // namespace tarsus::detail
