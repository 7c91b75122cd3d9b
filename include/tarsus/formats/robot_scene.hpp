#pragma once

#include <span>
#include <string>
#include <vector>

#include "tarsus/anim/archive.hpp"
#include "tarsus/formats/urdf.hpp"
#include "tarsus/legs/recording.hpp"
#include "tarsus/scene/scene.hpp"

// A robot's frames as an ordinary clip of its skeleton, and back.

namespace tarsus {

/// A scene of Robot::skeleton with one clip, its foot contacts and its root motion. Requires frames
/// of this robot, at rising times from 0.
[[nodiscard]] Scene scene_of(const Robot& robot, std::span<const RobotFrame> frames,
                             const std::string& clip_name);

/// The same, with the shapes that simulators get: a box, rods and balls. It has the robot mark.
[[nodiscard]] Scene shaped_scene_of(const Robot& robot, std::span<const RobotFrame> frames,
                                    const std::string& clip_name);

/// Gives a scene from shaped_scene_of() the meshes of the robot's file. Links that have none, and
/// are fixed to none that has, keep their simple shapes.
/// Those and the shapes that stay get the file's colours.
void use_link_meshes(const Robot& robot, const RobotFileDetails& file, Scene& scene);

/// Joints are matched to links by name. Fails if one that the robot drives is not in the archive.
[[nodiscard]] Result<std::vector<RobotFrame>> frames_of(const Robot& robot, const Archive& archive,
                                                        const Clip& clip);

}  // namespace tarsus
