#pragma once

#include <span>

#include "tarsus/anim/pose.hpp"
#include "tarsus/core/matrix.hpp"
#include "tarsus/core/result.hpp"

// A whole pose from an engine's own arrays, such as a ragdoll's. Both fail, and change nothing, on
// a wrong count or a number that is not finite. Only a failure allocates.

namespace tarsus {

/// From each joint's transform relative to its parent. Rotations are normalised; zero is refused.
[[nodiscard]] Result<void> from_locals(std::span<const Transform> locals, Pose& out);

/// From each joint's matrix in model space. Shear is lost, and a joint stays as it was under a
/// parent whose scale is zero.
[[nodiscard]] Result<void> from_model_space(std::span<const Mat4> model, Pose& out);

}  // namespace tarsus
