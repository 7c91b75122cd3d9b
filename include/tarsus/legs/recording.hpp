#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "tarsus/legs/walker.hpp"

// A robot's motion frame by frame: recorded from a walker, or read back from a file.

namespace tarsus {

/// One sample of a robot's trajectory.
struct RobotFrame {
  /// Seconds.
  double time = 0;
  std::vector<double> angles;
  /// World from body, Z-up.
  Transformd body;
  /// One for each leg, or empty if that is not known.
  std::vector<bool> planted;
  /// As in WalkState.
  bool is_trotting = false;
};

/// From `time` on, until the next cue.
struct WalkCue {
  double time = 0;
  WalkCommand command;
  /// Without one, the gait stays as it is.
  std::optional<Gait> gait;
};

/// A walk's trajectory, and how far its commands were limited.
struct WalkRecording {
  std::vector<RobotFrame> frames;
  /// The last of WalkState::distance.
  double distance = 0;
  /// The least of each in WalkState, and the joint that went with that speed.
  double speed_share = 1;
  std::optional<std::size_t> slowest_joint;
  double posture_share = 1;
  /// The first of WalkState::kept_apart.
  std::optional<Collision> kept_apart;
  /// The last of WalkState::heading_known. If false, the frames have only the planned path.
  bool heading_known = true;
  /// The least of WalkState::step_share.
  double step_share = 1;
};

inline constexpr std::size_t kMaxWalkFrames = 500'000;

/// Ticks the walker `rate` times a second, and keeps its state before the first tick and after
/// each. Cues must be in order of time; until the first, the command is to stand.
[[nodiscard]] Result<WalkRecording> record_walk(Walker& walker, std::span<const WalkCue> cues,
                                                double seconds, double rate);

/// Found by forward kinematics of the angles, with no regard to what the walker intended.
struct WalkMeasures {
  /// The farthest that a planted foot got from where it landed.
  double max_foot_slip = 0;
  double min_margin = 0;
  /// The highest speed of any joint, as a fraction of its limit.
  double max_joint_speed_share = 0;
};

/// Requires frames of this robot that say which feet are planted.
[[nodiscard]] WalkMeasures measure_walk(const Robot& robot, std::span<const RobotFrame> frames);

}  // namespace tarsus
