#pragma once

#include <optional>
#include <span>

#include "tarsus/anim/mirror.hpp"

namespace tarsus::detail {

/// A table with an upright plane, found from the bones' offsets and these poses, for a rig that has
/// no symmetric pose of its own. `by_name` gives the first pairs. None if all poses have the left
/// side above the right. A `normal` fixes the plane's. Requires at least one pose.
[[nodiscard]] std::optional<Mirror> mirror_from_bones(const Skeleton& skeleton,
                                                      const Mirror& by_name,
                                                      std::span<const Pose> poses,
                                                      std::optional<Vec3> normal);

}  // namespace tarsus::detail
