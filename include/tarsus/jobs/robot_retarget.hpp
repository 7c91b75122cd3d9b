#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tarsus/jobs/retarget.hpp"
#include "tarsus/jobs/robot.hpp"
#include "tarsus/legs/retarget.hpp"

namespace tarsus {

enum class CsvColumns : std::uint8_t { kAngles, kTrainer };

/// Retargeting in a product that has robots. The rig may then be a robot: a preset, or a URDF,
/// xacro, MJCF or TOML file. The output for one is a .csv, .npz, .glb, .gltf or .tarsus file.
struct RobotRetargetJob : RetargetJob {
  /// Its name is not used.
  RobotSource robot;
  bool slows = false;
  CsvColumns csv = CsvColumns::kAngles;
  /// Whether the option `up` was given, even as z. It is the robot's, but may be meant for the
  /// source.
  bool names_up = false;
};

/// As in RobotMotion.
struct RobotClip {
  std::string name;
  std::size_t frames = 0;
  double rate = 0;
  /// Seconds by which it was slowed.
  double added_time = 0;
  MotionMeasures measures;
  Worst flip;
  Worst speed_asked;
  double mean_departure = 0;
  Worst departure;
  Worst root_flip;
  std::size_t turning_steps = 0;
  Worst support_floating;
  Worst support_sliding;
  Worst trunk_departure;
};

struct RobotRetargetReport : RetargetReport {
  /// If the rig is a robot.
  std::vector<RobotClip> robot_clips;
};

[[nodiscard]] Fields fields_of(Worst& worst);
[[nodiscard]] Fields fields_of(RobotClip& clip);
[[nodiscard]] Fields fields_of(RobotRetargetJob& job);
[[nodiscard]] Fields fields_of(RobotRetargetReport& report);

/// Whether a job takes a rig of this name for a robot.
[[nodiscard]] bool names_robot(const std::string& name);

/// A robot that has been read and made ready for any number of scenes.
struct RobotRig {
  Robot robot;
  RobotFileDetails details;
  RobotRetargeter retargeter;
};

/// The job's robot, with its meshes if the job's output has them.
[[nodiscard]] Result<RobotRig> open_robot_rig(const RobotRetargetJob& job,
                                              const JobContext& context);

/// A scene's clips on a robot.
struct RetargetedFrames {
  RobotRetargetReport report;
  /// For each of the report's `robot_clips`.
  std::vector<std::vector<RobotFrame>> frames;
};

/// The job, from a scene and a robot that are open already; its `input` and `rig` only name them.
/// Solves and verifies every clip, even if there is no `output` to write.
[[nodiscard]] Result<RetargetedFrames> retarget_scene(Scene source, const RobotRig& rig,
                                                      const RobotRetargetJob& job,
                                                      const JobContext& context);

/// Onto a robot, writes nothing unless every clip keeps the guarantees. Onto a character, it is the
/// RetargetJob.
[[nodiscard]] Result<RobotRetargetReport> run(const RobotRetargetJob& job,
                                              const JobContext& context);

}  // namespace tarsus
