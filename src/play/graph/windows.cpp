#include "play/graph/windows.hpp"

#include <algorithm>
#include <limits>
#include <string>
#include <utility>

#include "play/graph/builder.hpp"
#include "play/graph/slots.hpp"

namespace tarsus::detail {
namespace {

constexpr double kForEver = std::numeric_limits<double>::infinity();

constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kEndings{
    {{"_on", "_off"},
     {"_open", "_close"},
     {"_begin", "_end"},
     {"_start", "_end"},
     {"_start", "_stop"},
     {"On", "Off"}}};

template <class Visit>
void for_each_state(GraphData& graph, Visit visit) {
  for (Layer& layer : graph.layers) {
    std::ranges::for_each(layer.states, visit);
    for (State& state : layer.states) std::ranges::for_each(state.takes, visit);
  }
  std::ranges::for_each(graph.shots, visit);
}

void add_pairs(std::span<const Event> events, std::vector<EventWindow>& windows) {
  for (const Event& event : events) {
    for (const auto& [opening, closing] : kEndings) {
      if (!event.name.ends_with(opening)) continue;
      const std::string partner =
          event.name.substr(0, event.name.size() - opening.size()).append(closing);
      const auto is_taken = [&](const EventWindow& window) {
        return window.opens.name == event.name || window.closes.name == partner;
      };
      const auto found = std::ranges::find(events, partner, &Event::name);
      if (found != events.end() && std::ranges::none_of(windows, is_taken))
        windows.push_back({event, *found});
    }
  }
}

/// One that closes before it opens is open as the clip begins, and one that never closes as it
/// ends.
void add_spans(const EventWindow& window, std::uint64_t bit, std::size_t leaf, State& state) {
  std::optional<double> since;
  bool is_first = true;
  for (const Event& event : state.node.leaves[leaf].events) {
    if (event.name == window.opens.name) {
      since = since.value_or(event.time);
    } else if (event.name == window.closes.name) {
      if (since || is_first)
        state.windows.push_back({leaf, bit, since.value_or(-kForEver), event.time});
      since.reset();
    } else {
      continue;
    }
    is_first = false;
  }
  if (since) state.windows.push_back({leaf, bit, *since, kForEver});
}

/// The windows that something plays well inside of, and those that it plays in or beside. At an
/// edge, where rounding could say either, the events have the last word.
struct Presence {
  std::uint64_t inside = 0;
  std::uint64_t near = 0;

  void add(const State& playing, StateClock clock, std::uint8_t leader, const GraphState& state) {
    constexpr double kEdge = 1e-6;
    if (playing.windows.empty()) return;
    const BlendWeights weights = blend_weights(playing.node, state);
    for (const auto& [leaf, bit, begin, end] : playing.windows) {
      if (!fires_events(playing.node, weights, leader, leaf)) continue;
      const double time = time_of(playing.node.leaves[leaf], clock);
      if (time > begin + kEdge && time < end - kEdge) inside |= bit;
      // A state that has yet to move opens its windows anew, so that a second blow is a second hit.
      if (time > begin - kEdge && time < end + kEdge && (leader != 0 || begin == -kForEver))
        near |= bit;
    }
  }
};

}  // namespace

void build_windows(GraphBuilder& builder, const std::string& place) {
  std::vector<EventWindow>& windows = builder.graph.windows;
  for_each_state(builder.graph, [&](const State& state) {
    for (const Leaf& leaf : state.node.leaves) add_pairs(leaf.events, windows);
  });
  if (windows.size() > kMaxWindows)
    return builder.faults.add(place, "a graph's windows have at most 64 names");
  for_each_state(builder.graph, [&](State& state) {
    for (std::size_t leaf = 0; leaf < state.node.leaves.size(); ++leaf) {
      for (std::size_t i = 0; i < windows.size(); ++i)
        add_spans(windows[i], 1ULL << i, leaf, state);
    }
  });
}

void fire_through_windows(const GraphData& graph, const Event& event, EventSink on_event,
                          GraphState& state) {
  for (std::size_t i = 0; i < graph.windows.size(); ++i) {
    const bool opens = event.name == graph.windows[i].opens.name;
    if (!opens && event.name != graph.windows[i].closes.name) continue;
    if (opens == ((state.inner.windows >> i & 1) != 0)) return;
    state.inner.windows ^= 1ULL << i;
    break;
  }
  if (on_event) on_event(event);
}

void close_windows(const GraphData& graph, std::uint64_t bits, EventSink on_event,
                   GraphState& state) {
  for (std::size_t i = 0; i < graph.windows.size(); ++i) {
    if ((bits >> i & 1) != 0) fire_through_windows(graph, graph.windows[i].closes, on_event, state);
  }
}

void settle_windows(const GraphData& graph, EventSink on_event, GraphState& state) {
  Presence presence;
  for (std::size_t i = 0; i < graph.layers.size() && !hides_layers(graph, state); ++i) {
    const ActiveState& current = active_states(state, i).back();
    if (is_shown(graph.layers[i], state))
      presence.add(graph.layers[i].playing(current), current.clock, current.leader, state);
  }
  for (const ActiveShot& shot : active_shots(state)) {
    if (shot.is_cancelled == 0)
      presence.add(graph.shots[shot.clip], shot.clock, shot.leader, state);
  }
  close_windows(graph, state.inner.windows & ~presence.near, on_event, state);
  const std::uint64_t opening = presence.inside & ~state.inner.windows;
  for (std::size_t i = 0; i < graph.windows.size(); ++i) {
    if ((opening >> i & 1) != 0)
      fire_through_windows(graph, graph.windows[i].opens, on_event, state);
  }
}

}  // namespace tarsus::detail
