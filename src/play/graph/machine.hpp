#pragma once

#include <cstdint>

#include "play/graph/clock.hpp"
#include "play/graph/graph_data.hpp"

// A layer's state machine as it runs: transitions, and the stack of states that they leave fading.

namespace tarsus::detail {

/// A transition as it is taken, for a trace.
struct TakenTransition {
  std::uint8_t layer = 0;
  std::uint8_t from = 0;
  std::uint8_t to = 0;
  /// 1 more than its index, or 0 where code entered the state.
  std::uint8_t transition = 0;
  /// Of the first subjects that its condition reads, each once.
  std::array<float, 9> values{};
};

using TransitionSink = FunctionRef<void(const TakenTransition&)>;

/// Calls `visit` with each subject of TakenTransition::values and its place there.
template <class Visit>
void for_each_subject(const Condition& condition, Visit visit) {
  std::size_t count = 0;
  for (const Comparison& test : condition) {
    if (&*std::ranges::find(condition, test.subject, &Comparison::subject) != &test) continue;
    visit(test.subject, count);
    if (++count == TakenTransition{}.values.size()) return;
  }
}

[[nodiscard]] Result<void> check_entrance(const Entrance& how);

/// Graph::enter, which also says what it did.
[[nodiscard]] Result<TakenTransition> enter_by_name(const GraphData& graph, std::string_view name,
                                                    const Entrance& how, GraphState& state);

/// Inertializes the first layer to another take of its current state. Returns false if that has to
/// wait, which it does not if it `must`.
bool jump_to_take(const GraphData& graph, std::uint16_t take, StateClock clock, double seconds,
                  bool must, GraphState& state) noexcept;

/// The seconds since its state was entered.
[[nodiscard]] inline double time_in(const ActiveState& active, const GraphState& state) noexcept {
  return active.take != 0 ? state.inner.matching.age : active.age;
}

/// Each layer takes the first transition that holds. Returns the triggers that those read.
std::uint32_t take_transitions(const GraphData& graph, TransitionSink on_transition,
                               GraphState& state);

void end_all_fades(const GraphData& graph, GraphState& state) noexcept;

/// Lets time pass in one layer, and returns the step of its root.
Placement advance_layer(const GraphData& graph, std::size_t index, double seconds,
                        EventSink on_event, KeptWeights* kept, GraphState& state);

/// What a character wants to know of an update.
struct UpdateTaps {
  TransitionSink on_transition;
  /// Becomes the state after the update's transitions and before its time.
  GraphState* entered = nullptr;
  /// Whether what comes in is to show whole at once, since the pose fades from elsewhere.
  bool ends_fades = false;
  KeptWeights* kept = nullptr;
};

/// Graph::update.
Placement update_graph(const GraphData& graph, double seconds, EventSink on_event,
                       const UpdateTaps& taps, GraphState& state);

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

[[nodiscard]] Fade fade_of(const ActiveState& active, double age) noexcept;

[[nodiscard]] inline bool is_shown(const Layer& layer, const GraphState& state) noexcept {
  return layer.weight != 0 && value_of(state, layer.weight_by, 1) != 0;
}

[[nodiscard]] float weight_of(const Layer& layer, const GraphState& state) noexcept;

/// Calls `visit` with each of a layer's active states and its weight there, the current one first.
template <class Visit>
void for_each_active(const GraphState& state, std::size_t layer, Visit visit) {
  const std::span<const ActiveState> actives = active_states(state, layer);
  double left = 1;
  for (std::size_t i = actives.size(); i-- > 0;) {
    const double older = i > 0 ? fade_of(actives[i], actives[i].age).left : 0;
    visit(actives[i], left * (1 - older));
    left *= older;
  }
}

}  // namespace tarsus::detail
