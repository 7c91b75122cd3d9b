#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "buffer.hpp"
#include "materials.hpp"
#include "tarsus/scene/scene.hpp"
#include "tarsus/scene/source_mesh.hpp"

// The steps of writing a scene as a glTF document.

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

struct Skins {
  std::vector<Value> json;
  /// Whether some skin spans several trees of joints, which glTF wants under one node.
  bool need_one_root = false;
};

/// The scene's skins in order. After them comes one without a mesh for each tree of joints that
/// other programs would not otherwise see as a skeleton, or not all of it.
[[nodiscard]] Skins write_skins(const Scene& scene, Buffer& buffer);

/// The mesh as a primitive without its material, padded to `target_count` morph targets.
/// Requires a mesh with vertices.
[[nodiscard]] Object write_primitive(const SourceMesh& mesh, std::size_t target_count,
                                     Buffer& buffer);

/// The same cubic rotation, within a microradian, with keys of unit length as glTF requires.
/// Between its keys a cubic is shorter than that, so one that was cut there needs more keys to keep
/// its pace.
[[nodiscard]] Curve with_unit_keys(const Curve& rotation);

/// Adds an animation for each clip. What glTF has no word for, a clip's own frames and its events,
/// goes into `extras.tarsus`.
void write_animations(const Scene& scene, std::span<const MorphedNode> morphed, Buffer& buffer,
                      Object& file, std::vector<std::string>& notes);

}  // namespace tarsus::gltf::out
