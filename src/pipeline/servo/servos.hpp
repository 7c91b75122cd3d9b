#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tarsus/pipeline/robot.hpp"
#include "tarsus/servo/bus.hpp"
#include "tarsus/servo/calibration.hpp"

// What playing, driving and calibrating share: finding the calibration, and a port or a dry run.

namespace tarsus {

struct CalibrationSource {
  /// By default the robot's name or path, ending in .servos.toml.
  std::optional<std::string> path;
  /// For a robot without that file; by default kSsc32. With one, it must agree.
  std::optional<ServoProtocol> protocol;
  /// Each takes the place of the file's.
  std::optional<int> baud;
  std::optional<double> rate;
};

struct OpenedCalibration {
  Calibration calibration;
  std::string path;
  /// If the file is not there, the calibration is nominal.
  bool found = false;
};

/// `robot_name` is RobotSource::name. A path that was given must exist, unless `may_be_new`.
[[nodiscard]] Result<OpenedCalibration> open_calibration(const Robot& robot,
                                                         const std::string& robot_name,
                                                         const CalibrationSource& source,
                                                         bool may_be_new = false);

/// Fails, and says what to do, if any servo's numbers are a guess.
[[nodiscard]] Result<void> require_measured(const OpenedCalibration& opened);

/// Replaces the file, whole or not at all. One with comments or a layout of its author's own is
/// first copied to a path that ends in .old.
[[nodiscard]] Result<void> save_calibration(const Robot& robot, const Calibration& calibration,
                                            const std::string& path);

/// The gait that open_gait gives for `first`, and then every other that the robot has.
[[nodiscard]] Result<std::vector<Gait>> gaits_from(const OpenedRobot& opened,
                                                   const std::string& first);

/// Writes the bytes as they would be sent or, for I2C and to a path that ends in .log or .txt,
/// RecordingBus::log. Refuses to replace any of `inputs`. Returns the file's size.
[[nodiscard]] Result<std::size_t> save_dry_run(const RecordingBus& bus, ServoProtocol protocol,
                                               const std::string& path,
                                               std::span<const std::string> inputs);

}  // namespace tarsus
