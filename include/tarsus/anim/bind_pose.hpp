#pragma once

#include <span>
#include <vector>

#include "tarsus/anim/pose.hpp"
#include "tarsus/anim/skin.hpp"

namespace tarsus {

/// The poses in which a character may have been modelled, the likeliest first: the largest skin's
/// bind pose, and the rest pose, which exporters often save in mid-stride. Where the two agree, the
/// rest pose comes first, since it is the more exact. Requires skins that fit the skeleton.
[[nodiscard]] std::vector<Pose> neutral_poses(const Skeleton& skeleton,
                                              std::span<const Skin> skins);

}  // namespace tarsus
