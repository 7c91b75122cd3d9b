#pragma once

#include <memory>
#include <string>

#include "servo/protocols/driver.hpp"
#include "tarsus/servo/device.hpp"

namespace tarsus::detail {

/// That of the calibration's protocol. The arguments must outlive it.
[[nodiscard]] std::unique_ptr<ServoDriver> make_driver(const Calibration& calibration,
                                                       ServoBus& bus, ServoClock& clock);

/// If the device is silent at the controller's baud rate and answers at another, says so. Leaves
/// the bus at the controller's. Requires a bus that can read.
[[nodiscard]] std::optional<Error> at_another_baud(const ServoController& controller, int channel,
                                                   ServoDriver& driver, ServoBus& bus);

/// How long a frame holds the wire if it has a query of health, and the reply.
[[nodiscard]] double watched_frame_seconds(const Calibration& calibration) noexcept;

/// How many of the whole numbers on the wire make one value.
[[nodiscard]] double ticks_per_value(const ServoController& controller, int channel) noexcept;

[[nodiscard]] inline std::string angle_text(const Servo& servo, double angle) {
  return servo.prismatic ? format_millimetres(angle) : format_degrees(angle);
}

}  // namespace tarsus::detail
