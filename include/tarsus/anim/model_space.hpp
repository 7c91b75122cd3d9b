#pragma once

#include <cstddef>
#include <span>

#include "tarsus/anim/joint_mask.hpp"
#include "tarsus/anim/pose.hpp"
#include "tarsus/anim/skeleton.hpp"
#include "tarsus/core/matrix.hpp"

// Between a pose and its joints' matrices in model space, which are in the order of
// skeleton.joints(). Nothing here allocates.

namespace tarsus {

/// Writes each joint's matrix.
/// Requires that `pose` fits the skeleton and model.size() == skeleton.joint_count().
void to_model_space(const Skeleton& skeleton, const Pose& pose, std::span<Mat4> model) noexcept;

/// One joint's matrix, bit-identical to that, from its ancestors alone.
/// Requires joint < pose.joint_count().
[[nodiscard]] Mat4 joint_to_model_space(const Pose& pose, std::size_t joint) noexcept;

/// Lets something else, such as a ragdoll, place some joints. Write their matrices into `model`,
/// then call this in place of to_model_space(): it makes their local transforms in `pose` agree,
/// and writes the matrices of all other joints, which follow their parents.
///
/// A local transform cannot hold shear, and stays as it was under a parent whose scale is zero.
/// Requires that `placed` fits the pose and model.size() == pose.joint_count().
void place_joints(const JointMask& placed, std::span<Mat4> model, Pose& pose) noexcept;

}  // namespace tarsus
