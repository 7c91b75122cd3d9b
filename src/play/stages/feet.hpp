#pragma once

#include "play/graph/graph_data.hpp"
#include "tarsus/play/stages.hpp"

// Foot IK as a stage. Both require a graph with feet.

namespace tarsus::detail {

[[nodiscard]] std::size_t feet_bytes(const GraphData& graph) noexcept;

void run_feet(const StageFrame& frame, Pose& pose);

}  // namespace tarsus::detail
