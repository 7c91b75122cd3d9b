#pragma once

#include <span>
#include <string>

#include "tarsus/formats/source.hpp"
#include "tarsus/legs/recording.hpp"

namespace tarsus::detail {

/// As scene_of(), with the shapes that simulators get: a box, rods and balls.
[[nodiscard]] Scene shaped_scene_of(const Robot& robot, std::span<const RobotFrame> frames,
                                    const std::string& clip_name);

/// The robot of a URDF, xacro or TOML file as a rig with those shapes, standing, without a clip.
[[nodiscard]] Result<Source> read_robot_rig(const std::string& path);

}  // namespace tarsus::detail
