#pragma once

#include "tree.hpp"

namespace tarsus::assimp {

/// A take with curves for each node of the tree, and a track for each morph target that it drives.
[[nodiscard]] SourceClip read_take(const aiScene& scene, const aiAnimation& take, const Tree& tree);

/// What a node's morph target, and the track that drives it, are called.
[[nodiscard]] std::string morph_name(const Node& node, const aiMesh& mesh, unsigned target);

}  // namespace tarsus::assimp
