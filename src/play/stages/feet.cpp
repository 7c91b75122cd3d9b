#include "play/stages/feet.hpp"

#include <array>

#include "play/stages/inertialization.hpp"

namespace tarsus::detail {

std::size_t feet_bytes(const GraphData& /*graph*/) noexcept { return sizeof(PlantingState); }

void run_feet(const StageFrame& frame, Pose& pose) {
  const FootPlanter& planter = *GraphAccess::data(*frame.graph).planter;
  auto& state = frame.state_as<PlantingState>();
  if (frame.footing.is_teleported) state = {};
  std::array<float, 2 * kMaxPlantedLegs> room{};
  const std::span<float> contacts = std::span(room).first(planter.joints().size());
  frame.graph->contacts(*frame.source, planter.joints(), contacts);
  planter.plant(state, frame.seconds, frame.source->root, contacts, frame.ground, pose,
                static_cast<float>(1 - given_pose_weight(frame)));
}

}  // namespace tarsus::detail
