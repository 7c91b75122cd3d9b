#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tarsus/jobs/robot.hpp"
#include "tarsus/servo/bus.hpp"
#include "tarsus/servo/calibration.hpp"
#include "tarsus/servo/rig.hpp"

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
  /// Where it overrules the robot's own file.
  std::vector<std::string> notes;
};

/// `robot_name` is RobotSource::name. A path that was given must exist, unless `may_be_new`.
[[nodiscard]] Result<OpenedCalibration> open_calibration(const Robot& robot,
                                                         const std::string& robot_name,
                                                         const CalibrationSource& source,
                                                         const Files& files,
                                                         bool may_be_new = false);

/// Fails, and says what to do, if any servo's numbers are a guess.
[[nodiscard]] Result<void> require_measured(const OpenedCalibration& opened);

/// Replaces the file, whole or not at all. One with comments or a layout of its author's own is
/// first copied to a path that ends in .old.
[[nodiscard]] Result<void> save_calibration(const Robot& robot, const Calibration& calibration,
                                            const std::string& path, Files& files);

/// The gait that open_gait gives for `first`, and then every other that the robot has.
[[nodiscard]] Result<std::vector<Gait>> gaits_from(const OpenedRobot& opened,
                                                   const std::string& first, const Files& files);

/// Those that are named, or else those that are not yet measured.
[[nodiscard]] Result<std::vector<std::size_t>> joints_to_measure(std::span<const std::string> names,
                                                                 std::span<const Servo> servos);

struct ServoOutputOptions {
  CalibrationSource calibration;
  /// The one or the other.
  std::optional<std::string> port;
  std::optional<std::string> output;
  bool uncalibrated = false;
  bool release = false;
};

[[nodiscard]] Fields fields_of(CalibrationSource& source);
[[nodiscard]] Fields fields_of(ServoOutputOptions& options);
[[nodiscard]] Field port_field(std::optional<std::string>& port);

/// Fails unless there is a port or a file, and for a port unless the servos are measured.
[[nodiscard]] Result<OpenedCalibration> calibration_for(const Robot& robot,
                                                        const std::string& robot_name,
                                                        const ServoOutputOptions& options,
                                                        const JobContext& context);

/// Servos on a port, or a dry run into a file.
class ServoOutput {
 public:
  struct Ending {
    bool released = false;
    /// Of a dry run's file.
    std::size_t bytes = 0;
  };

  /// `inputs` are the files that a dry run must not replace. The clock must outlive the result.
  [[nodiscard]] static Result<ServoOutput> open(const ServoOutputOptions& options,
                                                const OpenedCalibration& opened, ServoClock& clock,
                                                std::vector<std::string> inputs, Files& files);

  [[nodiscard]] ServoRig& rig() { return rig_; }

  /// Releases the servos if that was asked for and they `came_to_rest`, and saves a dry run.
  /// Fails if they no longer answer.
  [[nodiscard]] Result<Ending> finish(bool came_to_rest);

 private:
  ServoOutput(ServoOutputOptions options, std::unique_ptr<ServoBus> bus,
              const RecordingBus* recording, ServoRig rig, Files& files)
      : options_(std::move(options)),
        bus_(std::move(bus)),
        recording_(recording),
        rig_(std::move(rig)),
        files_(&files) {}

  ServoOutputOptions options_;
  std::unique_ptr<ServoBus> bus_;
  const RecordingBus* recording_;
  ServoRig rig_;
  Files* files_;
};

}  // namespace tarsus
