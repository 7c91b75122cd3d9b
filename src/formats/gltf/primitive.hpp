#pragma once

#include "document.hpp"
#include "tarsus/scene/source_mesh.hpp"

namespace tarsus::gltf {

/// Vertices, triangles and unnamed morph targets. With `skin`, also the joints and weights as the
/// file has them. Points and lines give vertices but no triangles.
[[nodiscard]] Result<SourceMesh> read_primitive(const tinygltf::Model& model,
                                                const tinygltf::Primitive& primitive,
                                                const tinygltf::Skin* skin);

}  // namespace tarsus::gltf
