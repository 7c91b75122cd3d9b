#pragma once

#include <span>

#include "bake/retarget/roles.hpp"

// Two ways to find a humanoid's joints. `rest` holds each joint's matrix in model space.

namespace tarsus::retargeting {

[[nodiscard]] Cast cast_by_name(const Scene& scene, std::span<const Mat4d> rest);

/// Needs a rest pose that stands along +y. Finds no fingers.
[[nodiscard]] Cast cast_by_shape(const Scene& scene, std::span<const Mat4d> rest);

}  // namespace tarsus::retargeting
