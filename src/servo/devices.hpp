#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "servo/protocols/driver.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/servo/calibration.hpp"

namespace tarsus::detail {

/// What the makers say of one kind of controller or bus servo.
struct ServoDevice {
  std::string_view name;
  /// Whether values are microseconds, rather than positions.
  bool pulses;
  int baud;
  /// On one board, for a PCA9685.
  int channels;
  /// What the protocol can carry, and what the device accepts as it is sold.
  ValueRange widest;
  ValueRange usual;
  /// The value at the middle of a typical servo's travel, and its radians for one more.
  double middle;
  double radians_per_value;
  /// The most that a frame takes.
  std::size_t bytes_per_frame;
  std::size_t bytes_per_servo;
  std::unique_ptr<ServoDriver> (*make_driver)(const Calibration&, ServoBus&, ServoClock&);
};

[[nodiscard]] const ServoDevice& device_of(ServoProtocol protocol) noexcept;

/// How many of the whole numbers on the wire make one value.
[[nodiscard]] double ticks_per_value(const ServoController& controller, int channel) noexcept;

/// The joint's travel between the ends of `range`.
[[nodiscard]] JointRange travel_within(const Servo& servo, ValueRange range) noexcept;

/// The unit that allowances are given in: a degree, or a millimetre if the joint is prismatic.
[[nodiscard]] inline double degree_of(const Servo& servo) noexcept {
  return servo.prismatic ? 1e-3 : kDegree;
}

[[nodiscard]] inline std::string angle_text(const Servo& servo, double angle) {
  return servo.prismatic ? format_millimetres(angle) : format_degrees(angle);
}

}  // namespace tarsus::detail
