#pragma once

#include <span>

#include "bake/retarget/footing.hpp"
#include "bake/retarget/puppet.hpp"

namespace tarsus::retargeting {

/// One leg through a clip.
struct LegTrack {
  /// Where the hip joint is before the pelvis is moved.
  std::vector<Vec3d> hips;
  /// From the hip to the ankle, before the foot is moved.
  std::vector<double> spans;
  std::vector<Footing> feet;
};

/// Bends the legs of the gestures so that their feet are as in the tracks. Moves the pelvis,
/// smoothly, wherever a foot that is down would be out of reach.
void reach_feet(std::span<const double> times, const Body& rig, const std::array<LegTrack, 2>& legs,
                std::span<Gesture> gestures);

}  // namespace tarsus::retargeting
