#pragma once

#include <span>
#include <string>

#include "tarsus/core/result.hpp"
#include "tarsus/scene/scene.hpp"

// From joint positions, such as a pose estimator gives, to rotations. `positions` holds every
// joint of the first frame in model space, then of the second, and so on. Both functions fail
// unless that is one frame or more, a whole number, and finite.

namespace tarsus {

/// Gives the rig's joints a rest pose: the first frame's, with each bone at its median length.
/// Requires valid parents.
[[nodiscard]] Result<void> fit_rest_pose(Scene& rig, std::span<const Vec3d> positions);

/// A clip in which roots are at their positions, and each joint rotates to bring its children as
/// near to theirs as its bones allow. Positions cannot show a bone's twist, so it gets the least
/// from its parent's. Requires a rig that passes validate(), and whose scales are uniform and
/// positive.
[[nodiscard]] Result<SourceClip> fit_rotations(const Scene& rig, std::string name, double rate,
                                               std::span<const Vec3d> positions);

}  // namespace tarsus
