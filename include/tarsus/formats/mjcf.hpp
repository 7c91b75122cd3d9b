#pragma once

#include <string>

#include "tarsus/formats/urdf.hpp"

namespace tarsus {

/// Whether this is XML whose root is <mujoco>. False in a build without URDF.
[[nodiscard]] bool is_mjcf(Bytes bytes);

/// Reads the robot of a MuJoCo model: of the world's bodies, the one that has the most joints.
/// Each body is a link of the same name and frame, and angles are MuJoCo's `qpos`. Included files
/// and meshes are read from `files`. Errors name the file and the line. Fails with kUnsupported in
/// a build without URDF, and on what would move a leg in a way that Tarsus cannot follow.
[[nodiscard]] Result<UrdfRobot> read_mjcf(Bytes bytes, const std::string& path,
                                          const UrdfOptions& options = {},
                                          const Files* files = nullptr);

}  // namespace tarsus
