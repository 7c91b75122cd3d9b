#pragma once

#include "play/graph/graph_data.hpp"
#include "tarsus/play/explanation.hpp"

namespace tarsus::detail {

/// Fills in the candidates and the gaps, if the first layer is matching.
void explain_matching(const GraphData& graph, const GraphState& state, Explanation& why);

}  // namespace tarsus::detail
