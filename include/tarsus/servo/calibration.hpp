#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tarsus/legs/robot.hpp"

// What each servo must be told for its joint to stand at an angle, and what it may never be told.
// A servo's "value" is microseconds of pulse for a hobby servo, and a position for a bus servo.

namespace tarsus {

enum class ServoProtocol : std::uint8_t {
  kSsc32,
  kMaestro,
  kPca9685,
  kDynamixel,
  kLx16a,
  kFeetech,
};

/// "ssc32", "maestro", "pca9685", "dynamixel", "lx16a" or "feetech".
[[nodiscard]] std::string_view name_of(ServoProtocol protocol) noexcept;
/// Fails with kInvalidArgument on any other name.
[[nodiscard]] Result<ServoProtocol> parse_protocol(std::string_view name);

/// A PCA9685. The first has channels 0 to 15, the second 16 to 31, and so on.
struct PwmBoard {
  int address = 0x40;
  /// Hertz. Chips differ by some percent, and so do their pulses.
  double clock = 25e6;
};

struct ValueRange {
  double lowest = 0;
  double highest = 0;
};

struct ServoController {
  ServoProtocol protocol = ServoProtocol::kSsc32;
  /// Of the serial port, or the clock of the I2C bus.
  int baud = 0;
  /// Frames a second. By default 50, or fewer if the wire cannot carry that many.
  std::optional<double> rate;
  /// The values that the device passes on unchanged.
  ValueRange range;
  std::vector<PwmBoard> boards;
};

/// As it leaves the factory, but for an SSC-32U's 9600 baud, which is too slow for a robot.
[[nodiscard]] ServoController default_controller(ServoProtocol protocol);

struct ServoPoint {
  double value = 0;
  double angle = 0;
};

struct Servo {
  std::string joint;
  /// Whether the angles here are metres.
  bool prismatic = false;
  /// Or its id on a bus.
  int channel = 0;
  /// The horn's angle is `zero + direction * angle`, for the joint's angle. Direction is 1 or -1.
  int direction = 1;
  double zero = 0;
  /// The horn's angle at two values or more, both rising. Straight lines join and extend them.
  std::vector<ServoPoint> points;
  /// Of the joint.
  JointRange limits;
  double max_speed = 0;
  /// The joint's angle when the servo is switched on, if it cannot tell where it is.
  double park = 0;
  /// False while these numbers are a guess.
  bool measured = true;
  /// The joint's angles from a calibration that was not finished.
  std::vector<ServoPoint> progress;

  /// Each is the other's inverse, and ignores the limits. Both require valid points.
  [[nodiscard]] double value_at(double angle) const noexcept;
  [[nodiscard]] double angle_at(double value) const noexcept;
};

struct Calibration {
  ServoController controller;
  std::vector<Servo> servos;
  /// Whose joints they move, in order. With it, no pose in which links collide is sent.
  std::optional<Robot> robot;
};

// Each fails with kBadInput, and says what is wrong.
[[nodiscard]] Result<void> validate(const ServoController& controller);
[[nodiscard]] Result<void> validate(const Servo& servo, const ServoController& controller);
/// Also that no channel is used twice, and that the wire is fast enough for the rate.
[[nodiscard]] Result<void> validate(const Calibration& calibration);

/// Frames a second: the controller's, or the default for so many servos.
[[nodiscard]] double frame_rate(const Calibration& calibration) noexcept;

/// A guess, with a servo for each of the robot's joints, in order: one that is true to its data
/// sheet, and is mounted mid-way in the joint's travel. It parks with the robot seated.
[[nodiscard]] Calibration nominal_calibration(const Robot& robot, ServoController controller);

/// The robot with the limits and top speeds of its servos, where they are tighter than its own, so
/// that a Walker plans within them. Requires a servo for each joint, in order.
[[nodiscard]] Result<Robot> limited_by(const Robot& robot, const Calibration& calibration);

}  // namespace tarsus
