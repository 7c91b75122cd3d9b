#pragma once

#include <span>
#include <vector>

#include "play/graph/graph_data.hpp"

// How a state's clock drives its clips.

namespace tarsus::detail {

/// The distance that the leaf has played.
[[nodiscard]] double distance_at(const Leaf& leaf, StateClock clock) noexcept;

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

/// The clock at which `to` is at the point of its stride that `from` is at.
[[nodiscard]] StateClock synced_clock(const Node& from, StateClock clock, const Node& to) noexcept;

/// Lets `seconds` pass, which may be negative, fires the events, and returns the step of the root.
/// `leader` is that of a ActiveState.
Placement advance_clock(const GraphData& graph, const GraphState& state, const Node& node,
                        const BlendWeights& weights, double seconds, StateClock& clock,
                        std::uint8_t& leader, EventSink on_event);

/// The sync markers of a looping leaf that steps: the middle of each stance of the first leg, and
/// between two of those, of the second's. Empty if it does not step. `legs` are those of
/// legs_in_contact.
[[nodiscard]] std::vector<double> find_sync_markers(const Leaf& leaf,
                                                    std::span<const std::vector<int>> legs,
                                                    const Mirror* mirror);

}  // namespace tarsus::detail
