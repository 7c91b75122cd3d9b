#pragma once

#include <optional>
#include <span>

#include "tarsus/anim/mirror.hpp"
#include "tarsus/anim/skin.hpp"

namespace tarsus {

/// The mirror table, with an upright plane, that reflects these poses of a character most truly.
/// It tries the largest skin's bind pose and the rest pose, and pairs by place the joints whose
/// names say no side. If neither pose is symmetric, it goes by the bones' offsets and the motion.
/// Fails if a joint would still be over 8 % of the rig's size from the reflection of its partner.
/// With a `normal`, the plane has that and runs through the origin, wherever the rest pose stands
/// and faces. Requires skins and poses that fit the skeleton, and a normal that is level and unit.
[[nodiscard]] Result<Mirror> fit_mirror(const Skeleton& skeleton, std::span<const Skin> skins,
                                        std::span<const Pose> poses,
                                        std::optional<Vec3> normal = {});

}  // namespace tarsus
