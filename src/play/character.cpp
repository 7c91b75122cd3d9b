#include "tarsus/play/character.hpp"

#include <array>
#include <cmath>
#include <cstddef>
#include <utility>

#include "play/graph/graph_data.hpp"
#include "tarsus/anim/model_space.hpp"

namespace tarsus {

Character::Character(Graph graph, Allocator* allocator)
    : graph_(std::move(graph)),
      state_{graph_.start()},
      scratch_(graph_, allocator),
      pose_(graph_.skeleton(), allocator),
      matrices_(pose_.joint_count(), allocator) {
  graph_.evaluate(state_.graph, scratch_, pose_);
  to_model_space(graph_.skeleton(), pose_, matrices_);
}

Result<void> Character::restore(Bytes bytes) {
  const Result<CharacterState> saved = detail::from_plain_bytes<CharacterState>(bytes);
  if (!saved) return failure(saved.error());
  // Only the graph's part has indices. Any numbers in the rest are safe to compute with.
  return graph_.restore(bytes.first(sizeof(GraphState))).map([&](const GraphState&) {
    state_ = *saved;
  });
}

void Character::look_at(std::optional<Vec3d> target) noexcept {
  const bool is_wanted = target && std::isfinite(dot(*target, *target));
  state_.look.is_wanted = is_wanted ? 1 : 0;
  state_.look.target = is_wanted ? *target : Vec3d{};
}

void Character::update(double seconds, GroundQuery ground, EventSink on_event) {
  const detail::GraphData& data = detail::GraphAccess::data(graph_);
  seconds = seconds > 0 ? detail::usable_seconds(seconds) : 0;
  graph_.update(state_.graph, seconds, on_event);
  if (const std::optional<Ground> under = ground ? ground(root().position) : std::nullopt) {
    if (std::isfinite(under->height)) root().position.y = under->height;
  }
  graph_.evaluate(state_.graph, scratch_, pose_);

  if (data.planter) {
    std::array<float, 2 * kMaxPlantedLegs> room{};
    const std::span<float> contacts = std::span(room).first(data.planter->joints().size());
    graph_.contacts(state_.graph, data.planter->joints(), contacts);
    data.planter->plant(state_.feet, seconds, root(), contacts, ground, pose_);
  }
  if (data.look) {
    const Vec3d target = step_between(root(), {state_.look.target}).position;
    detail::apply_look_at(*data.look,
                          state_.look.is_wanted != 0 ? std::optional(target) : std::nullopt,
                          seconds, state_.look.gaze, pose_);
  }
  to_model_space(graph_.skeleton(), pose_, matrices_);
}

}  // namespace tarsus
