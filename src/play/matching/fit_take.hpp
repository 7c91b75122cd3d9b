#pragma once

#include "play/matching/query.hpp"

// The clips keep the root. What is left between the wanted path and a take's own is made up by
// playing the take faster or slower, which moves no planted foot, and by steering it.

namespace tarsus::detail {

/// Sets what the corrections head for, `seconds` after it last did.
void fit_take(const GraphData& graph, const MotionLibrary& library, const MatchQuery& query,
              double seconds, GraphState& state);

void follow_corrections(double seconds, Matching& matching);

/// The first layer's step, turned toward the wanted path, or kept near to where it stands.
[[nodiscard]] Placement steered(const Placement& step, double seconds, double size,
                                GraphState& state) noexcept;

}  // namespace tarsus::detail
