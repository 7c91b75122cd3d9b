#pragma once

#include <span>

#include "tarsus/jobs/kinematics.hpp"

// What the commands under `tarsus robot` share. Their JSON is in metres and radians, unless a key
// names its unit.

namespace tarsus::cli {

/// The argument ROBOT, and the options that say how to read it.
[[nodiscard]] Fields robot_fields(RobotSource& source, bool is_required = true);

[[nodiscard]] Result<OpenedRobot> open_with_notes(const RobotSource& source,
                                                  const JobContext& context);

[[nodiscard]] Value angles_by_name(const Robot& robot, std::span<const double> angles);

}  // namespace tarsus::cli
