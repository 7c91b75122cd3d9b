#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "buffer.hpp"
#include "formats/gltf/rig.hpp"
#include "materials.hpp"
#include "tarsus/scene/scene.hpp"
#include "tarsus/scene/source_mesh.hpp"

// The steps of writing a scene as a glTF document.

namespace tarsus::gltf::out {

/// A node whose mesh has morph targets. Tracks drive them by name.
struct MorphedNode {
  int node = 0;
  std::vector<SourceMorphTarget> targets;
};

/// The nodes that a scene's clips drive.
struct DrivenNodes {
  std::vector<int> of_joints;
  std::vector<MorphedNode> morphed;
  /// In a document that is being rewritten: its hierarchy, and its animations as they were.
  const Rig* rig = nullptr;
  Value animations;
};

/// Without their vertices, which a clip has no use for.
[[nodiscard]] MorphedNode morphed_node(int node, std::span<const SourceMesh> parts);

/// Gives a node this transform, in place of its own.
void set_transform(Value& node, const Transformd& local);

/// Adds the scene, nodes, meshes and skins. The joints are the first nodes, in order, and each is
/// in a skin, animated or above one that is: so that it is a joint again when the file is read.
[[nodiscard]] DrivenNodes write_nodes(const Scene& scene, Materials& materials, Buffer& buffer,
                                      Object& file);

struct Skins {
  std::vector<Value> json;
  /// Whether some skin spans several trees of joints, which glTF wants under one node.
  bool need_one_root = false;
  /// For each joint, whether one of them has it.
  std::vector<bool> has_joint;
};

/// The scene's skins in order. After them comes one without a mesh for each tree of joints that
/// other programs would not otherwise see as a skeleton, or not all of it.
[[nodiscard]] Skins write_skins(const Scene& scene, Buffer& buffer);

/// Adds the attributes JOINTS_n and WEIGHTS_n.
void write_influences(const SourceMesh& mesh, Buffer& buffer, Object& attributes);

/// The mesh as a primitive without its material, padded to `target_count` morph targets.
/// Requires a mesh with vertices.
[[nodiscard]] Object write_primitive(const SourceMesh& mesh, std::size_t target_count,
                                     Buffer& buffer);

/// The same cubic rotation, within a microradian, with keys of unit length as glTF requires.
/// Between its keys a cubic is shorter than that, so one that was cut there needs more keys to keep
/// its pace.
[[nodiscard]] Curve with_unit_keys(const Curve& rotation);

/// How the note on tracks that drive nothing begins.
inline constexpr std::string_view kIdleTracks =
    "the rig has no morph target of their name, so glTF has no place for these tracks: ";

/// Adds an animation for each clip. What glTF has no word for, a clip's own frames and its events,
/// goes into `extras.tarsus`.
void write_animations(const Scene& scene, const DrivenNodes& driven, Document& document,
                      std::vector<std::string>& notes);

/// One curve whose keys have a number from each of these, and which runs as each of them does.
[[nodiscard]] Curve interleaved(std::span<const Curve> curves);

/// The scene's original, with the scene's changes. Empty, with a note, if the scene has changed in
/// a way that only a new file can hold.
[[nodiscard]] Result<std::optional<Document>> rewrite_original(const Scene& scene,
                                                               const Files& files,
                                                               std::vector<std::string>& notes);

/// Changes the axes and the scale of all in a document but its animations.
[[nodiscard]] Result<void> reorient(const Original& change, const Rig& rig, Document& document);

/// The same for the keys of a node's "translation", "rotation" or "scale".
void reorient(const Original& change, std::string_view path, std::span<double> values);

/// The accessors and views that nothing in glTF's core refers to. An extension may, so they must
/// keep their indices.
struct Unclaimed {
  std::vector<bool> accessors;
  std::vector<bool> views;
};

[[nodiscard]] Unclaimed find_unclaimed(Value& json);

/// Removes the accessors and views that are no longer used.
void remove_unused(const Unclaimed& unclaimed, Document& document);

/// Lays all views out in one buffer, and returns its bytes, a multiple of 4.
[[nodiscard]] Result<std::string> join_buffers(Document& document);

}  // namespace tarsus::gltf::out
