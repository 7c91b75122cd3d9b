#pragma once

#include "tarsus/anim/pose.hpp"

namespace tarsus {

/// Mixes two poses: `a` at weight 0 and `b` at weight 1, rotations by nlerp the short way round.
/// Does not allocate. Requires poses that fit each other; `out` may be `a` or `b`.
void blend(const Pose& a, const Pose& b, float weight, Pose& out) noexcept;

}  // namespace tarsus
