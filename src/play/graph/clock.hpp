#pragma once

#include <span>
#include <vector>

#include "play/graph/graph_data.hpp"

// How a state's clock drives its clips, and how a transition's drives its fade.

namespace tarsus::detail {

/// The distance that the leaf has played.
[[nodiscard]] double distance_at(const Leaf& leaf, StateClock clock) noexcept;

/// Laps of a single clip, or strides of a blend space.
[[nodiscard]] double progress_of(const Node& node, StateClock clock) noexcept;

/// The clock at which `to` is at the point of its stride that `from` is at.
[[nodiscard]] StateClock synced_clock(const Node& from, StateClock clock, const Node& to) noexcept;

/// Lets `seconds` pass, which may be negative, fires the events, and returns the step of the root.
/// `leader` is that of a ActiveState.
Placement advance_clock(const GraphData& graph, const Node& node, const BlendWeights& weights,
                        double seconds, StateClock& clock, std::uint8_t& leader,
                        EventSink on_event);

/// The clock of an inertialized transition's second, slowing copy of the new state.
[[nodiscard]] inline StateClock lagging_clock(const ActiveState& active) noexcept {
  return {active.clock.phase - active.lag_phase, active.clock.seconds - active.lag_seconds};
}

struct Fade {
  /// How much is left of what played before.
  double left = 0;
  /// The speed at which that goes on playing.
  double pace = 1;
  bool is_inertialized = false;
};

[[nodiscard]] Fade fade_of(const Layer& layer, const ActiveState& active, double age) noexcept;

/// The sync markers of a looping leaf that steps: the middle of each stance of the first leg, and
/// between two of those, of the second's. Empty if it does not step. `legs` are those of
/// legs_in_contact.
[[nodiscard]] std::vector<double> find_sync_markers(const Leaf& leaf,
                                                    std::span<const std::vector<int>> legs,
                                                    const Mirror* mirror);

}  // namespace tarsus::detail
