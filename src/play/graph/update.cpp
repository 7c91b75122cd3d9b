#include <cmath>

#include "play/easing.hpp"
#include "play/event_queue.hpp"
#include "play/graph/pace.hpp"
#include "play/graph/root_warp.hpp"
#include "play/graph/slots.hpp"
#include "play/graph/weight_smoothing.hpp"
#include "play/graph/windows.hpp"
#include "play/matching/fit_take.hpp"
#include "play/matching/matcher.hpp"

// One update of a graph: parameters, transitions, clocks with their events, and the root.

namespace tarsus {
namespace detail {
namespace {

void smooth_parameters(const GraphData& graph, double seconds, GraphState& state) {
  for (std::size_t i = 0; i < graph.parameters.size(); ++i) {
    auto& [value, goal] = state.inner.parameters[i];
    if (value == goal || seconds == 0 || graph.parameters[i].is_trigger) continue;
    const double gap = static_cast<double>(goal) - value;
    const auto next =
        static_cast<float>(value + gap * damped_fraction(seconds, graph.parameters[i].smoothing));
    // It would otherwise near the goal for ever, and a test for equality never hold.
    value = next == value || std::abs(gap) < 1e-5 ? goal : next;
  }
}

void age_triggers(const GraphData& graph, std::uint32_t used, double seconds, GraphState& state) {
  constexpr float kRounding = 1e-5F;
  for (std::size_t i = 0; i < graph.parameters.size(); ++i) {
    if (!graph.parameters[i].is_trigger) continue;
    auto& [value, left] = state.inner.parameters[i];
    left -= static_cast<float>(seconds);
    if (value == 0 || (used >> i & 1) != 0 || graph.parameters[i].wait == 0 || left < -kRounding)
      value = left = 0;
  }
}

Placement advance_all(const GraphData& graph, double seconds, EventSink on_event, KeptWeights* kept,
                      GraphState& state) {
  const bool is_hidden = hides_layers(graph, state);
  Placement step;
  for (std::size_t i = 0; i < graph.layers.size(); ++i) {
    const bool is_heard = !is_hidden && is_shown(graph.layers[i], state);
    const Placement own =
        advance_layer(graph, i, seconds, is_heard ? on_event : EventSink(), kept, state);
    if (i == 0) step = graph.has_matching ? steered(own, seconds, graph.size, state) : own;
  }
  return state.inner.shot_count > 0 ? advance_shots(graph, seconds, step, on_event, state) : step;
}

}  // namespace

Placement update_graph(const GraphData& graph, double seconds, EventSink on_event,
                       const UpdateTaps& taps, GraphState& state) {
  seconds = seconds > 0 ? usable_seconds(seconds) : 0;
  state.inner.is_cut = 0;
  if (taps.entered != nullptr) *taps.entered = state;
  smooth_pace(graph, seconds, state);
  smooth_parameters(graph, seconds, state);
  age_triggers(graph, take_transitions(graph, taps.on_transition, state), seconds, state);
  if (graph.has_matching) match_motion(graph, seconds, state);
  if (taps.ends_fades) end_all_fades(graph, state);
  if (graph.goes_many_ways || state.inner.is_smoothing != 0 || state.inner.pace.drive > 0)
    smooth_blends(graph, seconds, state);
  if (taps.entered != nullptr) {
    taps.entered->inner.shots = state.inner.shots;
    taps.entered->inner.actives = state.inner.actives;
    taps.entered->inner.active_count = state.inner.active_count;
  }

  const bool has_windows = !graph.windows.empty();
  const auto through_windows = [&](const Event& event) {
    fire_through_windows(graph, event, on_event, state);
  };
  if (has_windows) settle_windows(graph, on_event, state);
  const WarpedClip warped = find_warped_clip(graph, state);
  Placement step = advance_all(graph, seconds, has_windows ? EventSink(through_windows) : on_event,
                               taps.kept, state);

  // Half of the yaw comes before the step and half after, which follows a circle closely.
  if (const double yaw = value_of(state, graph.yaw_rate, 0) * seconds; yaw != 0) {
    step = {turned(step.position, yaw / 2), step.heading + yaw};
  }
  const Placement from = state.root;
  state.root = from * step;
  if (warped.leaf != nullptr) {
    warp_root(graph, warped, state);
    step = step_between(from, state.root);
  }
  if (state.inner.shot_count > 0) end_shots(graph, state);
  if (has_windows) settle_windows(graph, on_event, state);
  return step;
}

}  // namespace detail

Placement Graph::update(GraphState& state, double seconds, EventSink on_event) const {
  const detail::EventQueue events(on_event, state);
  const Placement step = detail::update_graph(*data_, seconds, events.sink(), {}, state);
  events.flush();
  return step;
}

}  // namespace tarsus
