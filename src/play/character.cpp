#include "tarsus/play/character.hpp"

#include <algorithm>
#include <utility>

#include "play/event_queue.hpp"
#include "play/stages/run.hpp"
#include "tarsus/anim/model_space.hpp"

namespace tarsus {

using detail::StagesAccess;

Character::Character(Graph graph, Allocator* allocator)
    : Character(Stages(std::move(graph)), allocator) {}

Character::Character(Stages stages, Allocator* allocator)
    : stages_(std::move(stages)),
      state_(stages_.start(allocator)),
      scratch_(graph(), allocator),
      pose_(graph().skeleton(), allocator),
      matrices_(pose_.joint_count(), allocator) {
  graph().evaluate(state_.graph, StagesAccess::graph(scratch_), pose_);
  to_model_space(graph().skeleton(), pose_, matrices_);
}

Result<void> Character::add_stage(Stage stage) {
  return stages_.add(std::move(stage)).map([&] { detail::fit_block(stages_, state_); });
}

Result<void> Character::reload(Graph graph, EventSink on_event) {
  const auto is_same = [](const Joint& a, const Joint& b) {
    return a.name == b.name && a.parent == b.parent;
  };
  if (!std::ranges::equal(graph.skeleton().joints(), pose_.skeleton().joints(), is_same))
    return failure(ErrorCode::kInvalidArgument,
                   "the graph's skeleton has other joints; make a new character");
  Stages stages = detail::with_graph(stages_, std::move(graph));
  state_.graph.inner.windows = heard_windows_;
  state_ = stages.adopt(stages_, state_, on_event);
  heard_windows_ = state_.graph.inner.windows;
  stages_ = std::move(stages);

  Allocator* const allocator = state_.stages.get_allocator().source;
  scratch_ = StageScratch(stages_.graph(), allocator);
  Pose pose(stages_.graph().skeleton(), allocator);
  std::ranges::copy(pose_.bytes(), pose.bytes().begin());
  pose_ = std::move(pose);
  return {};
}

std::vector<std::byte> Character::save() const {
  std::vector<std::byte> bytes(saved_size(state_));
  tarsus::save(state_, bytes);
  return bytes;
}

void Character::update(double seconds, GroundQuery ground, EventSink on_event) {
  if (on_event) state_.graph.inner.windows = heard_windows_;
  const detail::EventQueue events(on_event, state_.graph);
  detail::advance(stages_, seconds, ground, events.sink(), scratch_, state_);
  if (on_event) heard_windows_ = state_.graph.inner.windows;
  detail::run_stages(stages_, {.scratch = &scratch_, .model = matrices_}, ground, state_, pose_);
  to_model_space(graph().skeleton(), pose_, matrices_);
  // A listener may reload the character, and the events are this graph's.
  const std::optional<Graph> kept = events.is_empty() ? std::nullopt : std::optional(graph());
  events.flush();
}

void Character::close_windows(EventSink on_event) {
  state_.graph.inner.windows = std::exchange(heard_windows_, 0);
  graph().close_windows(state_.graph, on_event);
}

void Character::evaluate_tracks(std::span<float> out) noexcept {
  graph().evaluate_tracks(state_.graph, StagesAccess::graph(scratch_), out);
}

}  // namespace tarsus
