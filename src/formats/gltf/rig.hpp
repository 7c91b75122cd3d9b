#pragma once

#include <string>
#include <vector>

#include "document.hpp"
#include "tarsus/bake/scene.hpp"

namespace tarsus::gltf {

struct Rig {
  std::vector<SourceJoint> joints;
  /// For each node, its index among the joints, or -1.
  std::vector<int> joint_of_node;
};

[[nodiscard]] std::string node_name(const tinygltf::Model& model, int node);

/// The skins' joints, the nodes whose transform is animated, and all their ancestors. May hold a
/// cycle.
[[nodiscard]] Result<Rig> read_rig(const tinygltf::Model& model, std::vector<std::string>& notes);

}  // namespace tarsus::gltf
