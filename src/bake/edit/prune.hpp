#pragma once

#include <vector>

#include "tarsus/bake/scene.hpp"

namespace tarsus::detail {

/// Removes the joints that are not `kept`, with their curves. Their meshes hang on the nearest
/// joint that is, and those without a child or a mesh become sockets. Requires parents before
/// children, and that each kept joint's parent and each skin's joints are kept.
void prune_joints(Scene& scene, const std::vector<bool>& kept);

}  // namespace tarsus::detail
