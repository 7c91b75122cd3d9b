#pragma once

#include "play/matching/query.hpp"

namespace tarsus::detail {

/// After an update's transitions: predicts the path and, when it is time, searches and jumps.
void match_motion(const GraphData& graph, double seconds, GraphState& state) noexcept;

[[nodiscard]] bool is_sane(const Matching& matching) noexcept;

}  // namespace tarsus::detail
