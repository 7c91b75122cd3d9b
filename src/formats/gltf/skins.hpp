#pragma once

#include <span>
#include <vector>

#include "document.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus::gltf {

[[nodiscard]] Result<std::vector<SourceSkin>> read_skins(const tinygltf::Model& model,
                                                         std::span<const int> joint_of_node);

/// Sets each joint's reach from the vertices that have any weight on it. Requires a valid scene.
void measure_reach(Scene& scene);

}  // namespace tarsus::gltf
