#pragma once

#include <span>
#include <vector>

#include "tarsus/scene/scene.hpp"

namespace tarsus::detail {

/// Each leg's ankle, then the ball of its foot if it has one. Empty for a rig without legs.
[[nodiscard]] std::vector<int> find_feet(const Scene& scene, std::span<const Mat4d> rest);

/// The joints above all of `feet`, topmost first. Without feet, those above most of the rig.
[[nodiscard]] std::vector<int> find_trunk(const Scene& scene, std::span<const int> feet);

}  // namespace tarsus::detail
