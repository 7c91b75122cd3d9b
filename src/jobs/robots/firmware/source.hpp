#pragma once

#include <span>
#include <string>
#include <string_view>

#include "tarsus/legs/gait.hpp"
#include "tarsus/servo/calibration.hpp"

namespace tarsus::detail {

/// A file of firmware/library, `expected.hpp`, or `Tarsus.cpp`, which is firmware/engine.inc with
/// all that it includes. cmake/EmbedFirmware.cmake defines this.
[[nodiscard]] std::string_view firmware_file(std::string_view name);

/// C++ with the type `double`, and each literal of that type, made `float`.
[[nodiscard]] std::string in_single_precision(std::string_view source);

/// The definitions of what firmware/exported.hpp declares. Requires a robot with a stance.
[[nodiscard]] std::string robot_source(const Robot& robot, const Calibration& calibration,
                                       std::span<const Gait> gaits);

}  // namespace tarsus::detail
