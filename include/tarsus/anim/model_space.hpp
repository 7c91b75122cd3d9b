#pragma once

#include <span>

#include "tarsus/anim/pose.hpp"
#include "tarsus/anim/skeleton.hpp"
#include "tarsus/core/matrix.hpp"

namespace tarsus {

/// Writes each joint's matrix in model space, in the order of skeleton.joints(). Does not allocate.
/// Requires that `pose` fits the skeleton and model.size() == skeleton.joint_count().
void to_model_space(const Skeleton& skeleton, const Pose& pose, std::span<Mat4> model) noexcept;

}  // namespace tarsus
