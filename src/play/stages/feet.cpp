#include "play/stages/feet.hpp"

#include <algorithm>
#include <new>

#include "play/foot_ik/leg.hpp"
#include "play/foot_ik/plant.hpp"
#include "play/graph/evaluate.hpp"
#include "play/graph/forecast.hpp"
#include "play/graph/slots.hpp"
#include "play/stages/inertialization.hpp"
#include "play/stages/run.hpp"
#include "tarsus/ik/joint_frames.hpp"

namespace tarsus::detail {
namespace {

/// A blend of rotations swings a foot along an arc, which may dip through the floor though no clip
/// does. So in a fade each clip is posed alone, to learn how deep it means its soles to be.
void find_meant_depths(const GraphData& graph, const StageFrame& frame, Stepping& stepping) {
  const GraphState& state = *frame.source;
  if (active_states(state, 0).size() + state.inner.shot_count == 1 && !is_inertializing(frame))
    return;
  const PlantedRig& rig = graph.planter->rig();
  StageScratch& scratch = *frame.posing->scratch;
  Pose& alone = StagesAccess::poses(scratch)[0];
  for (FootForecast& foot : stepping.feet) foot.meant_depth = 0;
  for_each_on_legs(graph, state, [&](const Playing& playing) {
    const Node& node = *playing.node;
    const double steps = blend_weights(node, state).stepping * grip_of_gaits(node, state);
    const double weight = playing.weight * (1 - shown_gait(steps));
    if (weight == 0) return;
    evaluate_node(graph, state, node, playing.clock, StagesAccess::graph(scratch), alone);
    const Mat4d pelvis = matrix_in(alone, rig.pelvis);
    for (std::size_t i = 0; i < rig.legs.size(); ++i)
      stepping.feet[i].meant_depth += weight * measure_leg(alone, rig, rig.legs[i], pelvis).depth();
  });
}

}  // namespace

std::size_t feet_bytes(const GraphData& graph) noexcept {
  return sizeof(PlantedBody) + graph.planter->rig().legs.size() * sizeof(PlantedFoot);
}

void run_feet(const StageFrame& frame, Pose& pose) {
  const GraphData& graph = GraphAccess::data(*frame.graph);
  const PlantedRig& rig = graph.planter->rig();
  GraphState& source = *frame.source;
  auto& body = frame.state_as<PlantedBody>();
  const std::span feet(
      std::launder(reinterpret_cast<PlantedFoot*>(frame.state.data() + sizeof(body))),
      rig.legs.size());
  if (frame.footing.is_teleported) body = {};

  const Planting planting{frame.seconds,
                          source.root,
                          frame.ground,
                          frame.footing.carried,
                          frame.footing.is_airborne,
                          1 - given_pose_weight(frame)};
  const Vec3d velocity = turned(frame.footing.velocity, -source.root.heading);
  Stepping stepping = forecast_steps(graph, source, rig.legs, velocity);
  find_meant_depths(graph, frame, stepping);
  const double step = plant_feet(rig, planting, stepping, body, feet, pose);
  source.inner.pace.step_length = step > 0 ? static_cast<float>(std::min(step, 1e5)) : 0;
}

}  // namespace tarsus::detail
