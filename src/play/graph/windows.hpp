#pragma once

#include "play/graph/graph_data.hpp"

// Windows: events with a duration. The state says which are open for its listener, so each that
// opens closes once, whatever becomes of its clip.

namespace tarsus::detail {

/// Passes an event on, unless it would open a window that is open or close one that is closed.
void fire_through_windows(const GraphData& graph, const Event& event, EventSink on_event,
                          GraphState& state);

/// Closes the windows that nothing plays in, and then opens those that something does.
void settle_windows(const GraphData& graph, EventSink on_event, GraphState& state);

/// Closes those of `bits` that are open.
void close_windows(const GraphData& graph, std::uint64_t bits, EventSink on_event,
                   GraphState& state);

}  // namespace tarsus::detail
