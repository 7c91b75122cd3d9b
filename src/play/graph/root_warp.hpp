#pragma once

#include "play/graph/graph_data.hpp"

namespace tarsus::detail {

/// The clip that motion warping bends, before an update moves it.
struct WarpedClip {
  const Leaf* leaf = nullptr;
  StateClock clock;
  std::int32_t owner = 0;
  /// What multiplies its speed.
  double speed = 1;
};

/// Begins or ends the warp as clips come and go. Its leaf is null if there is nothing to bend.
[[nodiscard]] WarpedClip find_warped_clip(const GraphData& graph, GraphState& state) noexcept;

/// The seconds left of a warp that moves the body otherwise than its clip does; else 0.
[[nodiscard]] double drag_left(const GraphData& graph, const GraphState& state) noexcept;

/// Moves the root, which has taken its step, by the part of its error that this update makes up.
void warp_root(const GraphData& graph, const WarpedClip& before, GraphState& state) noexcept;

}  // namespace tarsus::detail
