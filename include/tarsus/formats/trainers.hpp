#pragma once

#include <span>
#include <string>

#include "tarsus/formats/urdf.hpp"
#include "tarsus/legs/recording.hpp"

// A robot's frames as the trainers of tracking policies read them, such as mjlab. Joints and bodies
// are in MuJoCo's order, which is depth first, and the root is the first link of the robot's file.

namespace tarsus {

/// Without a heading: the root's x, y and z, its quaternion's x, y, z and w, and then each joint.
[[nodiscard]] std::string write_trainer_csv(const Robot& robot, const RobotFileDetails& file,
                                            std::span<const RobotFrame> frames);

/// NumPy's NPZ, of `fps`, `joint_pos`, `joint_vel`, `body_pos_w`, `body_quat_w` (w, x, y, z),
/// `body_lin_vel_w`, `body_ang_vel_w`, `joint_names` and `body_names`. The bodies are an MJCF
/// file's own, or else the first link and those that joints move. Requires `rate` frames a second.
/// Fails with kLimit at 4 GB.
[[nodiscard]] Result<std::string> write_trainer_npz(const Robot& robot,
                                                    const RobotFileDetails& file,
                                                    std::span<const RobotFrame> frames,
                                                    double rate);

}  // namespace tarsus
