#include "play/stages/feet.hpp"

#include <algorithm>
#include <new>

#include "play/foot_ik/plant.hpp"
#include "play/graph/forecast.hpp"
#include "play/stages/inertialization.hpp"

namespace tarsus::detail {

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
  const double step = plant_feet(rig, planting, forecast_steps(graph, source, rig.legs, velocity),
                                 body, feet, pose);
  source.inner.pace.step_length = step > 0 ? static_cast<float>(std::min(step, 1e5)) : 0;
}

}  // namespace tarsus::detail
