#pragma once

#include <utility>
#include <vector>

#include "tarsus/legs/gait.hpp"
#include "tarsus/servo/calibration.hpp"

// What `robot export` writes for one robot.

namespace tarsus::firmware {

/// With its stance's angles, and within its servos' limits.
[[nodiscard]] RobotDescription exported_robot();
/// Without its robot.
[[nodiscard]] Calibration exported_calibration();
/// The first is the one to begin with.
[[nodiscard]] std::vector<Gait> exported_gaits();

/// One copy of the code for all that those add, which saves much flash.
template <class T>
[[gnu::noinline]] void append(std::vector<T>& items, T&& item) {
  items.push_back(std::forward<T>(item));
}

}  // namespace tarsus::firmware
