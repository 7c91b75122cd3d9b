#pragma once

#include "play/graph/builder.hpp"

namespace tarsus::detail {

/// Gives each blend by velocity a gait for the directions in which its own are missing or far
/// slower than its others. Leaves are only added. `most_playing` is the most that play at once.
void fill_gaps(const GraphBuilder& builder, Vec3d facing, std::size_t most_playing, Node& node);

}  // namespace tarsus::detail
