#pragma once

#include <string>
#include <vector>

#include "document.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus::gltf {

/// What a node is to the scene.
struct Node {
  int parent = -1;
  /// Whether it is in the default scene; and whether, besides, neither it nor one above is hidden.
  bool is_in_scene = false;
  bool is_shown = false;
  /// Its index among the joints, or -1.
  int joint = -1;
  /// The nearest joint at or above it, or -1. Other nodes never move, so they fold into one matrix.
  int carrier = -1;
  Mat4d carrier_from_node;
  /// The VRMA expression whose weight its x stands for.
  std::string expression;
  /// What the names of its morph targets begin with: its own, made distinct.
  std::string morph_owner;
};

/// The default scene's hierarchy.
struct Rig {
  std::vector<Node> nodes;
  std::vector<SourceJoint> joints;
  /// For each of the file's skins, its index among the scene's, or -1.
  std::vector<int> skins;
  std::optional<Avatar> avatar;
};

/// The property of a node that a channel animates, whether it names that or points to it.
struct Target {
  /// -1 if it animates something else.
  int node = -1;
  std::string path;
  /// The one morph weight that a pointer means, or -1 for all.
  int weight = -1;
};

[[nodiscard]] Target target_of(const Document& document, const Value& channel);

[[nodiscard]] std::string node_name(const Document& document, int node);

/// How many morph targets a node's mesh has.
[[nodiscard]] std::size_t target_count(const Document& document, int node);

/// What the first so many morph targets of a node, and the tracks that drive them, are called.
[[nodiscard]] std::vector<std::string> morph_names(const Document& document,
                                                   std::span<const Node> nodes, int node,
                                                   std::size_t count);

/// A node's own transform. The second loses a matrix's shear.
[[nodiscard]] Mat4d matrix_of(const Value& node);
[[nodiscard]] Transformd transform_of(const Value& node);

/// The joints are those of the skins, the avatar and TARSUS_motion, the nodes whose transform is
/// animated, and all their ancestors.
[[nodiscard]] Result<Rig> read_rig(const Document& document, std::vector<std::string>& notes);

/// What the VRM extensions say, with the indices of nodes for joints. Marks the nodes of a VRMA's
/// expressions. Passes over whatever names no node of the scene.
[[nodiscard]] std::optional<Avatar> read_avatar(const Document& document, std::vector<Node>& nodes);

}  // namespace tarsus::gltf
