#pragma once

#include <ufbx.h>

#include <span>
#include <string>
#include <vector>

#include "formats/dcc/follow.hpp"
#include "formats/dcc/tree.hpp"

// The steps from ufbx's scene to ours.

namespace tarsus::fbx {

[[nodiscard]] inline std::string text_of(ufbx_string text) { return {text.data, text.length}; }
[[nodiscard]] inline Vec3d vector_of(ufbx_vec3 v) { return {v.x, v.y, v.z}; }
[[nodiscard]] inline Transformd transform_of(const ufbx_transform& t) {
  return {vector_of(t.translation),
          {t.rotation.x, t.rotation.y, t.rotation.z, t.rotation.w},
          vector_of(t.scale)};
}

/// A blend shape channel of a mesh, and the names of its shapes' morph targets.
struct Channel {
  const ufbx_blend_channel* source = nullptr;
  std::vector<std::string> targets;
};

/// What the steps share.
struct Import {
  const ufbx_scene* source = nullptr;
  double unit = 1;
  dcc::Follower follower;
  dcc::Tree tree;
  /// The tree's nodes, and the index among them of each of ufbx's, by its `typed_id`.
  std::vector<const ufbx_node*> nodes;
  std::vector<int> indices;
  std::vector<Channel> channels;
  std::vector<dcc::Tolerance> tolerances;
  std::vector<std::string> notes;
};

/// The weight of one of a channel's shapes, when the channel has this one. Between two in-between
/// shapes each has a part; past the last, the last two go on in a straight line.
[[nodiscard]] double shape_weight(const ufbx_blend_channel& channel, std::size_t shape,
                                  double weight);

/// Adds the meshes with their skins, blend shapes and materials.
[[nodiscard]] Result<void> read_meshes(Import& import);

/// Adds a clip for each take that animates a node or a blend shape, and sets the tolerances.
[[nodiscard]] Result<void> read_takes(Import& import);

/// Rewrites the nodes that inherit their parent's scale in another way than by a product of
/// matrices. Where that takes shear, it adds helper nodes, so it must come last.
[[nodiscard]] Result<void> resolve_inheritance(Import& import);

}  // namespace tarsus::fbx
