#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tarsus/config/walker.hpp"
#include "tarsus/jobs/robot.hpp"
#include "tarsus/legs/recording.hpp"

namespace tarsus {

struct WalkJob {
  RobotSource robot;
  /// With a move, 0 is as long as that.
  double seconds = 0;
  /// As for save_frames(). Without one, there is only the report.
  std::optional<std::string> output;
  std::string gait;
  /// Its `forward` is not used.
  WalkCommand command;
  /// Forward; by default 5 cm/s, unless another motion is given.
  std::optional<double> speed;
  /// A file of JSON lines that change the command.
  std::optional<std::string> commands;
  /// A TOML file of keyframes to add.
  std::optional<std::string> move;
  WalkerOptions walker;
  /// Frames a second.
  double rate = 50;
  std::optional<double> error;
};

struct WalkReport {
  std::string gait;
  bool is_static = false;
  WalkRecording recording;
  WalkMeasures measures;
  std::optional<SavedFrames> saved;
  std::vector<std::string> notes;
};

[[nodiscard]] Fields fields_of(WalkJob& job);
[[nodiscard]] Fields fields_of(WalkReport& report);

/// Records a walk, measures it by forward kinematics, and saves it.
[[nodiscard]] Result<WalkReport> run(const WalkJob& job, const JobContext& context);

}  // namespace tarsus
