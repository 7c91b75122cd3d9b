#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "document.hpp"
#include "formats/linked_file.hpp"
#include "rig.hpp"
#include "tarsus/formats/source.hpp"
#include "tarsus/scene/scene.hpp"

// The steps of reading a glTF document into a scene.

namespace tarsus::gltf {

/// The attribute in which a file keeps SourceMesh::dual_weights.
inline constexpr std::string_view kDualWeights = "_DUAL_QUATERNION";

/// Fails if reading the clips, skins and meshes would take more than the document's allowance.
/// Looks only at what the file declares.
[[nodiscard]] Result<void> check_sizes(const Document& document, const Rig& rig);

/// Whether there is also room for a mesh for each instance.
[[nodiscard]] bool instances_fit(const Document& document, const Rig& rig);

/// The scene without its clips and its appearance. It has yet to be validated.
[[nodiscard]] Result<Scene> read_model(const Document& document, const Rig& rig,
                                       std::vector<std::string>& notes);

/// Vertices, triangles and unnamed morph targets. With the size of a skin, also the joints and
/// weights as the file has them. Points and lines give vertices but no triangles.
[[nodiscard]] Result<SourceMesh> read_primitive(const Document& document, const Value& primitive,
                                                std::optional<std::size_t> skin_size);

/// A primitive's indices; without an accessor, each vertex in turn.
[[nodiscard]] Result<std::vector<std::uint32_t>> read_corners(const Document& document,
                                                              int accessor,
                                                              std::size_t vertex_count);

/// The materials and all that they refer to. Copies embedded images, and opens no other.
[[nodiscard]] Appearance read_appearance(const Document& document,
                                         const detail::Surroundings& surroundings);

/// Adds the names of the extensions that a value, or any inside it, uses.
void collect_extensions(const Value& value, std::set<std::string>& names);

/// Materials as Appearance holds them.
[[nodiscard]] std::vector<std::string> materials_of(const Document& document);

/// One clip for each animation. Morph weights become tracks named "node.target".
[[nodiscard]] Result<std::vector<SourceClip>> read_clips(const Document& document, const Rig& rig,
                                                         std::vector<std::string>& notes);

/// Gives the scene a packed file's clips, springs and graph, and the source the archive itself.
/// Requires a document with TARSUS_motion, and a scene that has its animations as clips.
[[nodiscard]] Result<void> read_motion(const Document& document, const Rig& rig, Source& source);

}  // namespace tarsus::gltf
