#include <algorithm>
#include <cmath>

#include "play/easing.hpp"
#include "play/graph/clock.hpp"

// Runs the state machines: smooths parameters, takes transitions, advances clocks and blends root
// motion.

namespace tarsus {
namespace detail {
namespace {

void smooth_parameters(const GraphData& graph, double seconds, GraphState& state) {
  for (std::size_t i = 0; i < graph.parameters.size(); ++i) {
    auto& [value, goal] = state.inner.parameters[i];
    if (value == goal || seconds == 0) continue;
    const double gap = static_cast<double>(goal) - value;
    const auto next =
        static_cast<float>(value + gap * damped_fraction(seconds, graph.parameters[i].smoothing));
    // It would otherwise near the goal for ever, and a test for equality never hold.
    value = next == value || std::abs(gap) < 1e-5 ? goal : next;
  }
}

void erase_states(std::span<ActiveState> actives, GraphState& state) {
  ActiveState* const end = state.inner.actives.data() + state.inner.active_count;
  std::fill(std::copy(actives.data() + actives.size(), end, actives.data()), end, ActiveState{});
  state.inner.active_count -= static_cast<std::uint32_t>(actives.size());
}

void insert_state(ActiveState* place, const ActiveState& active, GraphState& state) {
  ActiveState* const end = state.inner.actives.data() + state.inner.active_count++;
  std::copy_backward(place, end, end + 1);
  *place = active;
}

/// Returns false if a transition holds but must wait for a fade to end and make room.
bool take_transition(const Layer& layer, std::size_t index, GraphState& state) {
  const std::span<ActiveState> actives = active_states(state, index);
  const ActiveState current = actives.back();
  if (current.transition != 0 && !layer.transitions[current.transition - 1].interruptible)
    return true;

  const Node& node = layer.nodes[current.state];
  const auto found = std::ranges::find_if(layer.transitions, [&](const Transition& transition) {
    return transition.from[current.state] &&
           holds(transition.condition, state, current.age, progress_of(node, current.clock));
  });
  if (found == layer.transitions.end()) return true;

  ActiveState next{.layer = current.layer, .state = found->to};
  if (found->sync) next.clock = synced_clock(node, current.clock, layer.nodes[found->to]);
  if (found->seconds == 0) {
    actives.back() = next;
    erase_states(actives.first(actives.size() - 1), state);
    return true;
  }
  if (state.inner.active_count == kMaxActiveStates) return false;
  next.transition = static_cast<std::uint8_t>(found - layer.transitions.begin() + 1);
  insert_state(actives.data() + actives.size(), next, state);
  return true;
}

void add_scaled(const Placement& step, double weight, Placement& sum) {
  sum = {sum.position + step.position * weight, sum.heading + step.heading * weight};
}

/// From the current state down to the oldest, each a smaller part of what is seen.
Placement advance_layer(const GraphData& graph, const Layer& layer, std::span<ActiveState> actives,
                        const GraphState& state, double seconds, EventSink on_event) {
  Placement step;
  double weight = 1;
  for (std::size_t i = actives.size(); i-- > 0; on_event = {}) {
    ActiveState& active = actives[i];
    const Node& node = layer.nodes[active.state];
    const BlendWeights weights = blend_weights(node, state);
    const double played = usable_seconds(seconds * value_of(state, node.speed, 1));
    const Fade fade = fade_of(layer, active, active.age + seconds / 2);
    active.age = static_cast<float>(active.age + seconds);

    StateClock lagging = lagging_clock(active);
    const Placement own =
        advance_clock(graph, node, weights, played, active.clock, active.leader, on_event);
    add_scaled(own, fade.is_inertialized ? weight : weight * (1 - fade.left), step);
    weight *= fade.left;
    seconds *= fade.pace;
    if (!fade.is_inertialized) continue;

    std::uint8_t leader = active.leader;
    add_scaled(advance_clock(graph, node, weights, played * fade.pace, lagging, leader, {}),
               -weight, step);
    active.lag_phase = static_cast<float>(active.clock.phase - lagging.phase);
    active.lag_seconds = static_cast<float>(active.clock.seconds - lagging.seconds);
  }
  return step;
}

void end_fades(const Layer& layer, std::span<ActiveState> actives, GraphState& state) {
  for (std::size_t i = actives.size(); i-- > 1;) {
    if (fade_of(layer, actives[i], actives[i].age).left > 0) continue;
    actives[i].transition = 0;
    actives[i].lag_phase = actives[i].lag_seconds = 0;
    erase_states(actives.first(i), state);
    return;
  }
}

}  // namespace
}  // namespace detail

Placement Graph::update(GraphState& state, double seconds, EventSink on_event) const {
  const detail::GraphData& graph = *data_;
  seconds = seconds > 0 ? detail::usable_seconds(seconds) : 0;
  detail::smooth_parameters(graph, seconds, state);

  bool none_waits = true;
  for (std::size_t i = 0; i < graph.layers.size(); ++i) {
    none_waits = detail::take_transition(graph.layers[i], i, state) && none_waits;
  }
  for (std::size_t i = 0; i < graph.parameters.size() && none_waits; ++i) {
    if (graph.parameters[i].is_trigger) state.inner.parameters[i] = {};
  }

  Placement step;
  for (std::size_t i = 0; i < graph.layers.size(); ++i) {
    const std::span<detail::ActiveState> actives = detail::active_states(state, i);
    const detail::Layer& layer = graph.layers[i];
    const bool is_shown = layer.weight != 0 && detail::value_of(state, layer.weight_by, 1) != 0;
    const Placement own = detail::advance_layer(graph, layer, actives, state, seconds,
                                                is_shown ? on_event : EventSink());
    if (i == 0) step = own;
    detail::end_fades(layer, actives, state);
  }
  // Half of the yaw comes before the step and half after, which follows a circle closely.
  if (const double yaw = detail::value_of(state, graph.yaw_rate, 0) * seconds; yaw != 0) {
    step = {turned(step.position, yaw / 2), step.heading + yaw};
  }
  state.root = state.root * step;
  return step;
}

}  // namespace tarsus
