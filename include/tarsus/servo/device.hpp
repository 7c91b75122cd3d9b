#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "tarsus/core/units.hpp"
#include "tarsus/servo/bus.hpp"
#include "tarsus/servo/calibration.hpp"

// What a calibration starts from: a data sheet, and what a servo says of itself.

namespace tarsus {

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
  /// And a query of one servo's health, with its reply.
  std::size_t bytes_per_query;
  /// The rates that it can be set to, the factory's first.
  std::span<const int> bauds;
};

[[nodiscard]] const ServoDevice& device_of(ServoProtocol protocol) noexcept;

/// The joint's travel between the ends of `range`.
[[nodiscard]] JointRange travel_within(const Servo& servo, ValueRange range) noexcept;

/// The unit that allowances are given in: a degree, or a millimetre if the joint is prismatic.
[[nodiscard]] inline double degree_of(const Servo& servo) noexcept {
  return servo.prismatic ? 1e-3 : kDegree;
}

/// The controller's range, narrowed to the limits that are stored in the servo on `channel`, if it
/// has any and the bus can read. Moves nothing.
[[nodiscard]] Result<ValueRange> stored_range(const Calibration& calibration, int channel,
                                              ServoBus& bus, ServoClock& clock);

}  // namespace tarsus
