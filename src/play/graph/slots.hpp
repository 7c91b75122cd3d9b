#pragma once

#include "play/graph/machine.hpp"

// Slots: clips that code plays once, over all the layers.

namespace tarsus::detail {

/// ActiveShot::slot for a name. Allocates only to fail.
[[nodiscard]] Result<std::int32_t> slot_by_name(const GraphData& graph, std::string_view name);
[[nodiscard]] std::string_view name_of_slot(const GraphData& graph, std::int32_t slot) noexcept;

/// Its weight, `later` seconds from now.
[[nodiscard]] double weight_of(const ActiveShot& shot, double later = 0) noexcept;

[[nodiscard]] inline bool is_additive(const GraphData& graph, const ActiveShot& shot) noexcept {
  return graph.clips[shot.clip].clip.source().is_additive();
}

/// Whether it takes over the whole body, with the root and the feet.
[[nodiscard]] inline bool takes_over(const GraphData& graph, const ActiveShot& shot) noexcept {
  return shot.slot == 0 && !is_additive(graph, shot);
}

/// Whether a one-shot hides the layers, whose events are then not heard.
[[nodiscard]] bool hides_layers(const GraphData& graph, const GraphState& state) noexcept;

/// Lets time pass, and returns the root's step, given that of the layers below.
Placement advance_shots(const GraphData& graph, double seconds, Placement step, EventSink on_event,
                        GraphState& state);
/// Drops those that no longer show.
void end_shots(const GraphData& graph, GraphState& state) noexcept;

/// A clip or a blend tree that moves the legs.
struct Playing {
  const Node* node;
  StateClock clock;
  double weight;
  /// What multiplies its speed.
  double speed;
};

/// Calls `visit` with all that gives the root motion and the contacts. The weights add up to 1.
template <class Visit>
void for_each_on_legs(const GraphData& graph, const GraphState& state, Visit visit) {
  double left = 1;
  for (std::size_t i = state.inner.shot_count; i-- > 0;) {
    const ActiveShot& shot = state.inner.shots[i];
    if (!takes_over(graph, shot)) continue;
    const double weight = weight_of(shot);
    visit(Playing{&graph.shots[shot.clip].node, shot.clock, left * weight, shot.speed});
    left *= 1 - weight;
  }
  for_each_active(state, 0, [&](const ActiveState& active, double weight) {
    const Node& node = graph.layers[0].playing(active).node;
    visit(Playing{&node, active.clock, left * weight, speed_of(node, active, state)});
  });
}

}  // namespace tarsus::detail
