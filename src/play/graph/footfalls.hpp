#pragma once

#include <span>
#include <vector>

#include "play/graph/graph_data.hpp"

namespace tarsus::detail {

/// Fills in a leaf's velocity, footwork and legs, and its sync markers if it is a loop that steps:
/// the middle of each stance of the first leg, and between two of those, of the second's. `legs`
/// are those of legs_in_contact. Samples poses only of a loop.
void find_footfalls(const GraphData& graph, std::span<const std::vector<int>> legs, Leaf& leaf);

/// Fills in the phase of each leg of each gait. Requires their sync markers.
void find_leg_phases(std::span<Leaf> leaves);

}  // namespace tarsus::detail
