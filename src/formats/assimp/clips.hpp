#pragma once

#include "tree.hpp"

namespace tarsus::assimp {

/// A take with curves for each node of the tree, and a track for each morph target that it drives.
[[nodiscard]] SourceClip read_take(const aiScene& scene, const aiAnimation& take, const Tree& tree);

/// The frames a second of an FBX file. Assimp counts the time of one that names none in seconds.
[[nodiscard]] inline double frame_rate_of(double ticks_a_second) {
  return ticks_a_second > 1 ? ticks_a_second : 30;
}

/// What a node's morph target, and the track that drives it, are called.
[[nodiscard]] std::string morph_name(const Node& node, const aiMesh& mesh, unsigned target);

}  // namespace tarsus::assimp
