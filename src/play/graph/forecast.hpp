#pragma once

#include "play/foot_ik/stepping.hpp"
#include "play/graph/graph_data.hpp"

namespace tarsus::detail {

/// The steps that the clips on these legs are about to take. `velocity` is the root's, in model
/// space.
[[nodiscard]] Stepping forecast_steps(const GraphData& graph, const GraphState& state,
                                      std::span<const PlantedLeg> legs, Vec3d velocity) noexcept;

}  // namespace tarsus::detail
