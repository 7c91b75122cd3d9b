#include "play/stages/run.hpp"

#include <utility>

#include "play/stages/inertialization.hpp"

namespace tarsus::detail {

void advance(const Stages& stages, double seconds, GroundQuery ground, EventSink on_event,
             StageScratch& scratch, CharacterState& state) {
  const GraphData& graph = GraphAccess::data(stages.graph());
  fit_block(stages, state);
  CommonState& common = common_of(state);
  seconds = seconds > 0 ? usable_seconds(seconds) : 0;
  if (state.graph.inner.is_cut != 0) stages.inertialize(state);
  const auto trace = [&](const TakenTransition& taken) { common.trace.add(taken); };
  const std::span<std::byte> inertia =
      bytes_of(state).subspan(StagesAccess::offset(stages, 0), stages.list()[0].state_bytes);
  const UpdateTaps taps{trace, is_triggered(inertia) ? &StagesAccess::entered(scratch) : nullptr,
                        has_given_pose(inertia)};

  const RootMove move = begin_move(graph, seconds, ground, common.root, state.graph);
  common.root.motion = update_graph(graph, seconds, on_event, taps, state.graph);
  end_move(graph, move, ground, common.root, state.graph);

  common.trace.now += seconds;
  common.unposed_seconds += seconds;
  common.last_seconds = seconds;
}

void run_stages(const Stages& stages, Posing posing, GroundQuery ground, CharacterState& state,
                Pose& pose) {
  CommonState& common = common_of(state);
  posing.character = &state;
  evaluate_graph(GraphAccess::data(stages.graph()), state.graph,
                 StagesAccess::graph(*posing.scratch), posing.detail, posing.shortcuts, pose);

  const double seconds = std::exchange(common.unposed_seconds, 0);
  const Footing footing = take_footing(common.root);
  const std::uint64_t resumed = std::exchange(common.skipped, posing.skips);
  StageFrame frame{seconds > 0 ? usable_seconds(seconds) : 0,
                   &stages.graph(),
                   &state.graph,
                   ground,
                   footing,
                   {},
                   &posing};
  // Foot IK says anew, if it runs.
  if (posing.skips != resumed) state.graph.inner.pace.step_length = 0;
  for (std::size_t i = 0; i < stages.list().size(); ++i) {
    const Stage& stage = stages.list()[i];
    if (!stage.run || (posing.skips >> i & 1) != 0) continue;
    frame.footing.is_teleported = footing.is_teleported || (resumed >> i & 1) != 0;
    frame.state = bytes_of(state).subspan(StagesAccess::offset(stages, i), stage.state_bytes);
    if (i == 0 && (resumed & 1) != 0) forget_poses(frame.state);
    stage.run(frame, pose);
  }
}

}  // namespace tarsus::detail
