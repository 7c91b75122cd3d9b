#pragma once

#include <optional>
#include <vector>

#include "tarsus/legs/design.hpp"
#include "tarsus/legs/gait.hpp"

namespace tarsus::web {

struct RobotModel {
  Robot robot;
  /// Absent if the robot was given link by link.
  std::optional<RobotDesign> design;
  /// The usual ones for its legs, then its own.
  std::vector<Gait> gaits;
};

}  // namespace tarsus::web
