#pragma once

#include <span>
#include <string>
#include <vector>

#include "buffer.hpp"
#include "materials.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus::gltf::out {

/// A node whose mesh has morph targets. Tracks drive them by name.
struct MorphedNode {
  int node = 0;
  std::span<const SourceMorphTarget> targets;
};

/// Adds the scene, nodes, meshes and skins. The joints are the first nodes, in order, and each is
/// in a skin, animated or above one that is: so that it is a joint again when the file is read.
[[nodiscard]] std::vector<MorphedNode> write_nodes(const Scene& scene, Materials& materials,
                                                   Buffer& buffer, Object& file);

}  // namespace tarsus::gltf::out
