#pragma once

#include <string>
#include <vector>

#include "document.hpp"
#include "rig.hpp"
#include "tarsus/scene/source_mesh.hpp"

namespace tarsus::gltf {

/// A mesh for each primitive of each node that has any, in the nodes' order. One with no skin hangs
/// on the nearest joint at or above its node.
[[nodiscard]] Result<std::vector<SourceMesh>> read_meshes(const Document& document, const Rig& rig,
                                                          std::vector<std::string>& notes);

}  // namespace tarsus::gltf
