#pragma once

#include <string>
#include <vector>

#include "document.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus::gltf {

/// Nodes that are not joints never move, so they fold into one matrix.
struct Hanging {
  /// The nearest joint at or above the node, or -1.
  int joint = -1;
  Mat4d joint_from_node;
};

struct Rig {
  std::vector<SourceJoint> joints;
  /// For each node, its index among the joints, or -1.
  std::vector<int> joint_of_node;
  /// One for each node.
  std::vector<Hanging> hangings;
};

[[nodiscard]] std::string node_name(const tinygltf::Model& model, int node);

/// What one of a node's morph targets, and the track that drives it, are called.
[[nodiscard]] std::string morph_name(const Document& document, int node, std::size_t target);

/// The skins' joints, the nodes whose transform is animated, and all their ancestors. May hold a
/// cycle.
[[nodiscard]] Result<Rig> read_rig(const tinygltf::Model& model, std::vector<std::string>& notes);

}  // namespace tarsus::gltf
