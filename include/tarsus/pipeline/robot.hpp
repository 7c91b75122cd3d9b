#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tarsus/formats/simulators.hpp"
#include "tarsus/formats/urdf.hpp"
#include "tarsus/legs/gait.hpp"
#include "tarsus/legs/robot.hpp"

namespace tarsus {

struct RobotSource {
  /// A preset's name, or the path of a TOML, URDF or xacro file.
  std::string name;
  UrdfOptions urdf;
  /// Each takes the place of the robot's own: see RobotDescription. `forward` is in the file's
  /// axes.
  std::optional<Vec3d> forward;
  std::optional<double> stance_height;
  std::optional<double> stance_spread;
};

struct OpenedRobot {
  Robot robot;
  /// Those that its file defines.
  std::vector<Gait> gaits;
  /// What the user should know about how the file was read. Each starts with the file's name.
  std::vector<std::string> notes;
};

/// A xacro file is expanded by running the `xacro` program, which evaluates Python from the file.
/// Errors name the file.
[[nodiscard]] Result<OpenedRobot> open_robot(const RobotSource& source);

/// One of the file's gaits or of gait_names, or the path of a gait's TOML file. If `name` is empty,
/// the usual gait for so many legs.
[[nodiscard]] Result<Gait> open_gait(const OpenedRobot& opened, const std::string& name);

/// Writes URDF to a path that ends in .urdf, and MJCF to one in .xml or .mjcf.
[[nodiscard]] Result<SimulatorFile> export_robot(const Robot& robot, const std::string& path,
                                                 const SimulatorOptions& options = {});

}  // namespace tarsus
