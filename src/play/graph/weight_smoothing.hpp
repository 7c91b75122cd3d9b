#pragma once

#include "play/graph/graph_data.hpp"

// Smooths the weights of the blends that can change direction.

namespace tarsus::detail {

/// Lets the time of an update pass, for the states that are active.
void smooth_blends(const GraphData& graph, double seconds, GraphState& state) noexcept;

/// The weights that the pose has.
[[nodiscard]] BlendWeights weights_of(const Node& node, const SmoothedBlend& blend) noexcept;

/// Whether one that came as bytes is safe to play.
[[nodiscard]] bool fits_graph(const GraphData& graph, const SmoothedBlend& blend) noexcept;

}  // namespace tarsus::detail
