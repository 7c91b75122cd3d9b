#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>

#include "tarsus/servo/rig.hpp"
#include "tarsus/teleop/input.hpp"

namespace tarsus {

struct GuideDialogue {
  /// A paragraph for the user.
  std::function<void(const std::string&)> say;
  /// A line that takes the place of the one shown before.
  std::function<void(const std::string&)> show;
  /// Called before anything moves and after each measurement, always with a valid calibration.
  std::function<Result<void>(const Calibration&)> save;
};

/// Guides a person at a keyboard through measuring each of `joints`, one servo at a time, going on
/// from a servo's `progress`. Returns false if they quit or it was stopped.
/// Requires a servo for each of the robot's joints, in order.
[[nodiscard]] Result<bool> guide_calibration(const Robot& robot, Calibration& calibration,
                                             std::span<const std::size_t> joints, ServoBus& bus,
                                             ServoClock& clock, ControlInput& keys,
                                             const GuideDialogue& dialogue, StopRequest stop = {});

}  // namespace tarsus
