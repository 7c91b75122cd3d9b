#pragma once

#include <vector>

#include "tree.hpp"

namespace tarsus::assimp {

/// Adds each node's meshes and their skins to a scene that has a joint for each node of the tree.
void read_meshes(const aiScene& source, const Tree& tree, Scene& scene,
                 std::vector<std::string>& notes);

}  // namespace tarsus::assimp
