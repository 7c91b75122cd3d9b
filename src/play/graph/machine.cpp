#include "play/graph/machine.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <utility>

#include "play/graph/pace.hpp"
#include "tarsus/core/messages.hpp"

namespace tarsus::detail {
namespace {

void erase_states(std::span<ActiveState> actives, GraphState& state) {
  ActiveState* const end = state.inner.actives.data() + state.inner.active_count;
  std::fill(std::copy(actives.data() + actives.size(), end, actives.data()), end, ActiveState{});
  state.inner.active_count -= static_cast<std::uint8_t>(actives.size());
}

void insert_state(ActiveState* place, const ActiveState& active, GraphState& state) {
  ActiveState* const end = state.inner.actives.data() + state.inner.active_count++;
  std::copy_backward(place, end, end + 1);
  *place = active;
}

/// Drops the states that are older than this one of the layer's.
void end_fade(std::span<ActiveState> actives, std::size_t index, GraphState& state) {
  ActiveState& active = actives[index];
  active.fade_seconds = active.lag_phase = active.lag_seconds = 0;
  active.fade = {};
  active.is_uninterruptible = 0;
  erase_states(actives.first(index), state);
}

bool has_room(const GraphData& graph, std::size_t layer, const GraphState& state) {
  constexpr std::size_t kMostInALayer = 12;
  const std::size_t quota = std::min(kMaxActiveStates / graph.layers.size(), kMostInALayer);
  return active_states(state, layer).size() < quota && state.inner.active_count < kMaxActiveStates;
}

void restart_machines(const State& from, const State& to, std::span<float> ages) {
  const auto shared = std::ranges::mismatch(from.machines, to.machines).in1 - from.machines.begin();
  std::fill(ages.begin() + shared, ages.end(), 0.0F);
}

/// Without room for a fade, it cuts.
void enter_state(const GraphData& graph, std::size_t index, std::uint8_t to, const Entrance& how,
                 bool is_interruptible, GraphState& state) {
  const Layer& layer = graph.layers[index];
  const std::span<ActiveState> actives = active_states(state, index);
  const State& from = layer.states[actives.back().state];
  const Node& node = layer.states[to].node;
  restart_machines(from, layer.states[to], state.inner.machine_ages[index]);

  ActiveState next{.fade_seconds = static_cast<float>(how.seconds),
                   .fade = how.inertial ? FadeKind::kInertial : static_cast<FadeKind>(how.curve),
                   .is_uninterruptible = static_cast<std::uint8_t>(!is_interruptible),
                   .layer = static_cast<std::uint8_t>(index),
                   .state = to};
  if (how.sync)
    next.clock = synced_clock(layer.playing(actives.back()).node, actives.back().clock, node);
  if (std::uint8_t leader = 0; how.offset > 0)
    advance_clock(graph, state, node, blend_weights(node, state), how.offset, next.clock, leader,
                  {});
  actives.back().queued = 0;
  if (next.fade_seconds > 0 && has_room(graph, index, state))
    return insert_state(actives.data() + actives.size(), next, state);
  actives.back() = next;
  end_fade(actives, actives.size() - 1, state);
}

/// What the conditions of one layer read.
struct Subjects {
  const Node* node;
  const ActiveState* current;
  const GraphState* state;
  int depth;

  double operator()(int subject) const {
    if (subject >= 0) return value_of(*state, subject, 0);
    if (subject == kStateTime)
      return depth < 0 ? time_in(*current, *state)
                       : state->inner.machine_ages[current->layer][depth];
    if (subject == kStateProgress) return progress_of(*node, current->clock);
    const double seconds = remaining_of(*node, blend_weights(*node, *state), current->clock);
    const double speed = speed_of(*node, *current, *state);
    if (seconds == 0) return 0;
    return speed > 0 ? seconds / speed : std::numeric_limits<float>::max();
  }
};

std::uint32_t take_transition(const GraphData& graph, std::size_t index,
                              TransitionSink on_transition, GraphState& state) {
  const Layer& layer = graph.layers[index];
  ActiveState& current = active_states(state, index).back();
  const State& from = layer.states[current.state];
  if (current.is_uninterruptible != 0) return 0;
  Subjects subjects{&layer.playing(current).node, &current, &state, -1};
  const auto exit = std::ranges::find_if(from.exits, [&](State::Exit tried) {
    subjects.depth = tried.depth;
    return tried.transition + 1 == current.queued ||
           holds(layer.transitions[tried.transition].condition, subjects);
  });
  if (exit == from.exits.end()) return 0;

  const Transition& transition = layer.transitions[exit->transition];
  const auto number = static_cast<std::uint8_t>(exit->transition + 1);
  if (transition.entrance.seconds > 0 && !has_room(graph, index, state)) {
    // It waits for a fade of its own layer to end, by when its trigger is gone.
    if (transition.triggers != 0) current.queued = number;
    return transition.triggers;
  }
  if (on_transition) {
    TakenTransition taken{current.layer, current.state, transition.to, number};
    for_each_subject(transition.condition, [&](int subject, std::size_t place) {
      taken.values[place] = static_cast<float>(subjects(subject));
    });
    on_transition(taken);
  }
  enter_state(graph, index, transition.to, transition.entrance, transition.interruptible, state);
  return transition.triggers;
}

std::optional<std::size_t> find_state(const Layer& layer, std::string_view name) {
  const auto state = std::ranges::find(layer.state_names, name);
  if (state != layer.state_names.end()) return state - layer.state_names.begin();
  const auto machine = std::ranges::find(layer.machines, name, &Machine::name);
  return machine != layer.machines.end() ? std::optional(machine->first) : std::nullopt;
}

void add_scaled(const Placement& step, double weight, Placement& sum) {
  sum = {sum.position + step.position * weight, sum.heading + step.heading * weight};
}

}  // namespace

Result<void> check_entrance(const Entrance& how) {
  const auto refuse = [](const char* cause) { return failure(ErrorCode::kInvalidArgument, cause); };
  if (!(how.seconds >= 0 && how.seconds <= 3600))
    return refuse("a transition lasts from 0 to 3600 seconds");
  if (!(how.offset >= 0 && how.offset <= 3600))
    return refuse("an offset is from 0 to 3600 seconds");
  if (how.curve > FadeCurve::kEaseOut) return refuse("there is no such curve");
  if (how.inertial && how.curve != FadeCurve::kSmooth)
    return refuse("a curve shapes a cross-fade, and an inertial transition is none");
  return {};
}

Result<TakenTransition> enter_by_name(const GraphData& graph, std::string_view name,
                                      const Entrance& how, GraphState& state) {
  if (const Result<void> checked = check_entrance(how); !checked) return failure(checked.error());
  if (how.layer >= graph.layers.size())
    return failure(ErrorCode::kInvalidArgument,
                   "the graph has no layer " + std::to_string(*how.layer));
  const std::size_t first = how.layer.value_or(0);
  const std::size_t end = how.layer ? first + 1 : graph.layers.size();
  for (std::size_t layer = first; layer < end; ++layer) {
    const std::optional<std::size_t> to = find_state(graph.layers[layer], name);
    if (!to) continue;
    const TakenTransition taken{static_cast<std::uint8_t>(layer),
                                active_states(state, layer).back().state,
                                static_cast<std::uint8_t>(*to)};
    // Code does not wait. The oldest state, which shows least, makes room.
    if (how.seconds > 0 && !has_room(graph, layer, state)) {
      state.inner.is_cut = 1;
      if (const auto actives = active_states(state, layer); actives.size() > 1)
        end_fade(actives, 1, state);
    }
    enter_state(graph, layer, taken.to, how, true, state);
    return taken;
  }
  std::vector<std::string> known;
  for (std::size_t layer = first; layer < end; ++layer)
    std::ranges::copy(graph.layers[layer].state_names, std::back_inserter(known));
  return failure(ErrorCode::kInvalidArgument,
                 "no state is named '" + std::string(name) + "'" + suggest(name, known));
}

bool jump_to_take(const GraphData& graph, std::uint16_t take, StateClock clock, double seconds,
                  bool must, GraphState& state) noexcept {
  if (!must &&
      (!has_room(graph, 0, state) || active_states(state, 0).back().is_uninterruptible != 0))
    return false;
  if (!has_room(graph, 0, state)) end_fade(active_states(state, 0), 1, state);
  const std::span<ActiveState> actives = active_states(state, 0);
  const ActiveState next{.clock = clock,
                         .fade_seconds = static_cast<float>(seconds),
                         .fade = FadeKind::kInertial,
                         .state = actives.back().state,
                         .queued = std::exchange(actives.back().queued, 0),
                         .take = take};
  insert_state(actives.data() + actives.size(), next, state);
  return true;
}

std::uint32_t take_transitions(const GraphData& graph, TransitionSink on_transition,
                               GraphState& state) {
  std::uint32_t triggers = 0;
  for (std::size_t i = 0; i < graph.layers.size(); ++i) {
    if (!graph.layers[i].transitions.empty())
      triggers |= take_transition(graph, i, on_transition, state);
  }
  return triggers;
}

void end_all_fades(const GraphData& graph, GraphState& state) noexcept {
  for (std::size_t layer = 0; layer < graph.layers.size(); ++layer) {
    const std::span<ActiveState> actives = active_states(state, layer);
    end_fade(actives, actives.size() - 1, state);
  }
  for (ActiveShot& shot : active_shots(state)) {
    shot.fade_in = 0;
    if (shot.is_cancelled != 0) shot.left = shot.fade_out = 0;
  }
}

Placement advance_layer(const GraphData& graph, std::size_t index, double seconds,
                        EventSink on_event, KeptWeights* kept, GraphState& state) {
  const Layer& layer = graph.layers[index];
  const std::span<ActiveState> actives = active_states(state, index);
  for (std::size_t depth = layer.states[actives.back().state].machines.size(); depth-- > 0;)
    state.inner.machine_ages[index][depth] += static_cast<float>(seconds);

  // From the current state down to the oldest, each a smaller part of what is seen.
  Placement step;
  double weight = 1;
  for (std::size_t i = actives.size(); i-- > 0; on_event = {}) {
    ActiveState& active = actives[i];
    const Node& node = layer.playing(active).node;
    const BlendWeights weights = blend_weights(node, state);
    const double played = usable_seconds(seconds * speed_of(node, active, state));
    const Fade fade = fade_of(active, active.age + seconds / 2);
    active.age = static_cast<float>(active.age + seconds);

    if (index == 0 && i + 1 == actives.size()) {
      if (weights.smoothed != nullptr) {
        choose_way(node, target_weights(node, state), seconds, state.inner.pace);
      } else {
        choose_way(node, weights, seconds, state.inner.pace);
      }
      if (kept != nullptr) {
        kept->node = &node;
        kept->weights.count = weights.count;
        std::ranges::copy(weights, kept->weights.items.begin());
      }
    }

    StateClock lagging = lagging_clock(active);
    const Placement own =
        advance_clock(graph, state, node, weights, played, active.clock, active.leader, on_event);
    add_scaled(own, fade.is_inertialized ? weight : weight * (1 - fade.left), step);
    weight *= fade.left;
    seconds *= fade.pace;
    if (!fade.is_inertialized) continue;

    std::uint8_t leader = active.leader;
    add_scaled(advance_clock(graph, state, node, weights, played * fade.pace, lagging, leader, {}),
               -weight, step);
    active.lag_phase = static_cast<float>(active.clock.phase - lagging.phase);
    active.lag_seconds = static_cast<float>(active.clock.seconds - lagging.seconds);
  }

  for (std::size_t i = actives.size(); i-- > 1;) {
    if (actives[i].age < actives[i].fade_seconds) continue;
    end_fade(actives, i, state);
    break;
  }
  return step;
}

Fade fade_of(const ActiveState& active, double age) noexcept {
  if (active.fade_seconds == 0) return {};
  const double done = age < active.fade_seconds ? age / active.fade_seconds : 1;
  const double rest = 1 - done;
  switch (active.fade) {
    case FadeKind::kSmooth:
      return {rest * rest * (1 + 2 * done)};
    case FadeKind::kLinear:
      return {rest};
    case FadeKind::kEaseIn:
      return {1 - done * done};
    case FadeKind::kEaseOut:
      return {rest * rest};
    case FadeKind::kInertial:
      break;
  }
  return {rest * rest * rest * (1 + 3 * done), rest * rest, true};
}

float weight_of(const Layer& layer, const GraphState& state) noexcept {
  constexpr float kMostAdded = 100;
  const float weight = layer.weight * value_of(state, layer.weight_by, 1);
  return layer.additive ? std::clamp(weight, -kMostAdded, kMostAdded)
                        : std::clamp(weight, 0.0F, 1.0F);
}

}  // namespace tarsus::detail
