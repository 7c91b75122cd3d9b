#pragma once

#include <cstdint>

#include "play/graph/graph_data.hpp"

// How a state's clock drives its clips.

namespace tarsus::detail {

/// By its sync markers, through any number of laps.
[[nodiscard]] double distance_at_phase(const Leaf& leaf, double phase) noexcept;
[[nodiscard]] double phase_at_distance(const Leaf& leaf, double distance) noexcept;

/// The distance that the leaf has played.
[[nodiscard]] double distance_at(const Leaf& leaf, StateClock clock) noexcept;

/// Strides, by its sync markers or its steps. Requires a node with a clip.
[[nodiscard]] double phase_of(const Node& node, StateClock clock) noexcept;

/// Laps of a single clip, or strides of a blend space.
[[nodiscard]] double progress_of(const Node& node, StateClock clock) noexcept;

/// The clip's own time.
[[nodiscard]] inline double time_of(const Leaf& leaf, StateClock clock) noexcept {
  return leaf.range.time_at(leaf.position(distance_at(leaf, clock)));
}

/// The seconds, at a speed of 1, to the end of this lap or stride.
[[nodiscard]] double remaining_of(const Node& node, const BlendWeights& weights,
                                  StateClock clock) noexcept;

/// Whether the events of this leaf are the ones that are heard.
[[nodiscard]] bool fires_events(const Node& node, const BlendWeights& weights, std::uint8_t leader,
                                std::size_t leaf) noexcept;

/// The clock at which `to` is at the point of its stride that `from` is at. For a clip that plays
/// once, that is in its first stride.
[[nodiscard]] StateClock synced_clock(const Node& from, StateClock clock, const Node& to) noexcept;

/// Lets `seconds` pass, which may be negative, fires the events, and returns the step of the root.
/// `leader` is that of a ActiveState.
Placement advance_clock(const GraphData& graph, const GraphState& state, const Node& node,
                        const BlendWeights& weights, double seconds, StateClock& clock,
                        std::uint8_t& leader, EventSink on_event);

}  // namespace tarsus::detail
