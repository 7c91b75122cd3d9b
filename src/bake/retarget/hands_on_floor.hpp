#pragma once

#include <array>
#include <vector>

#include "bake/retarget/clean_up.hpp"
#include "tarsus/core/math.hpp"

namespace tarsus::retargeting {

/// 1 before the range, and 0 after it.
[[nodiscard]] inline double nearness(double distance, std::array<double, 2> range) {
  return 1 - detail::smoothstep((distance - range[0]) / (range[1] - range[0]));
}

/// Fractions of the leg's length. A hand that is nearer than the first to the floor touches it,
/// and one that is beyond the second has nothing to do with it.
inline constexpr std::array kFloorRange{0.04, 0.3};

/// What the floor asks of one hand at one frame.
struct FloorGoal {
  /// Where the wrist should be, and how much its height and its place matter.
  Vec3d wrist;
  double weight = 0;
  double pin = 0;
  /// The height of the floor, and that of the wrist when the hand just touches it.
  double floor = 0;
  double lowest = 0;
};

/// Turns the hands and lowers the body so that the hands can be on the floor whenever the source's
/// are, and returns the goals of each. `hands` are the rig's.
[[nodiscard]] std::array<std::vector<FloorGoal>, 2> plan_hands_on_floor(
    const Take& take, const std::array<Hand, 2>& hands);

/// Turns a hand with its fingers.
void rotate_hand(NeutralPose& neutral, std::size_t side, Quatd rotation);

}  // namespace tarsus::retargeting
