#pragma once

#include <cstddef>

#include "buffer.hpp"
#include "tarsus/scene/source_mesh.hpp"

namespace tarsus::gltf::out {

/// The mesh as a primitive without its material, padded to `target_count` morph targets.
/// Requires a mesh with vertices.
[[nodiscard]] Object write_primitive(const SourceMesh& mesh, std::size_t target_count,
                                     Buffer& buffer);

}  // namespace tarsus::gltf::out
