#pragma once

#include <span>

#include "play/foot_ik/stepping.hpp"

namespace tarsus::detail {

/// The world of one frame of foot IK.
struct Planting {
  double seconds = 0;
  Placement root;
  GroundQuery ground;
  /// As in Footing.
  Placement carried;
  bool is_airborne = false;
  /// Fades the whole effect.
  double weight = 1;
};

/// Foot IK on a pose that plays in place. The state may hold any bytes. Returns the length of a
/// step that fits the stairs underfoot, or 0.
double plant_feet(const PlantedRig& rig, const Planting& planting, Stepping stepping,
                  PlantedBody& body, std::span<PlantedFoot> states, Pose& pose);

}  // namespace tarsus::detail
