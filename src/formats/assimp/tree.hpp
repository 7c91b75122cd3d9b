#pragma once

#include <map>
#include <string>
#include <vector>

#include "tarsus/scene/scene.hpp"
#include "values.hpp"

namespace tarsus::assimp {

/// One factor of an FBX node's transform, which Assimp makes a helper node of.
struct Factor {
  /// The helper's whole name, and its end: `Translation`, `PreRotation`, `RotationPivot`.
  std::string name;
  std::string kind;
  Mat4d matrix;
};

/// A node of the file itself.
struct Node {
  const aiNode* source = nullptr;
  std::string name;
  /// An earlier node, or -1.
  int parent = -1;
  /// The product of the factors, if there are any.
  Mat4d local;
  std::vector<Factor> factors;
  /// Moves the node's meshes, but not its children.
  Mat4d geometric;
  /// Whether it has a mesh, a camera or a light.
  bool is_object = false;
};

/// The nodes below Assimp's root, with its helpers folded into them.
class Tree {
 public:
  explicit Tree(const aiScene& scene);

  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }

  /// The node that a bone or a channel of this name means, or -1. A mesh often has its bone's name.
  [[nodiscard]] int find(const std::string& name) const;

  /// Whether find() had to pick among nodes of one kind.
  [[nodiscard]] bool is_ambiguous(const std::string& name) const;

 private:
  std::vector<Node> nodes_;
  std::map<std::string, std::vector<int>> by_name_;
};

}  // namespace tarsus::assimp
