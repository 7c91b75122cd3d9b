#pragma once

#include <span>
#include <string>
#include <vector>

#include "document.hpp"
#include "formats/linked_file.hpp"
#include "rig.hpp"
#include "tarsus/scene/scene.hpp"
#include "tarsus/scene/source_mesh.hpp"

// The steps of reading a glTF document into a scene.

namespace tarsus::gltf {

/// Fails if reading the clips, skins and meshes would take more than the document's allowance.
/// Looks only at what the file declares.
[[nodiscard]] Result<void> check_sizes(const Document& document, const Rig& rig);

[[nodiscard]] Result<std::vector<SourceSkin>> read_skins(const tinygltf::Model& model,
                                                         std::span<const int> joint_of_node);

/// Sets each joint's reach from the vertices that have any weight on it. Requires a valid scene.
void measure_reach(Scene& scene);

/// Vertices, triangles and unnamed morph targets. With `skin`, also the joints and weights as the
/// file has them. Points and lines give vertices but no triangles.
[[nodiscard]] Result<SourceMesh> read_primitive(const tinygltf::Model& model,
                                                const tinygltf::Primitive& primitive,
                                                const tinygltf::Skin* skin);

/// A mesh for each primitive of each node that has any, in the nodes' order. One with no skin hangs
/// on the nearest joint at or above its node.
[[nodiscard]] Result<std::vector<SourceMesh>> read_meshes(const Document& document, const Rig& rig,
                                                          std::vector<std::string>& notes);

/// Gives the scene its appearance, its sockets, and the tips of its joints: those plain children
/// that are named after the joint with `_end`. Copies embedded images, and opens no other.
void read_appearance(const Document& document, const Rig& rig,
                     const detail::Surroundings& surroundings, Scene& scene);

/// One clip for each animation. Morph weights become tracks named "node.target".
[[nodiscard]] Result<std::vector<SourceClip>> read_clips(const Document& document, const Rig& rig,
                                                         std::vector<std::string>& notes);

}  // namespace tarsus::gltf
