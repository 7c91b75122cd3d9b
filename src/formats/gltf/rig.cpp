#include "rig.hpp"

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <utility>

#include "tarsus/scene/hierarchy.hpp"

namespace tarsus::gltf {
namespace {

Result<std::vector<int>> find_parents(const tinygltf::Model& model) {
  std::vector<int> parents(model.nodes.size(), -1);
  for (int node = 0; node < std::ssize(model.nodes); ++node) {
    for (const int child : at(model.nodes, node).children) {
      if (parents[child] >= 0 && parents[child] != node) {
        return failure(ErrorCode::kBadInput, place("nodes", child) + " is a child of both " +
                                                 place("nodes", parents[child]) + " and " +
                                                 place("nodes", node));
      }
      parents[child] = node;
    }
  }
  return parents;
}

std::vector<bool> find_joints(const tinygltf::Model& model, const std::vector<int>& parents) {
  std::vector<bool> is_joint(model.nodes.size());
  const auto add_with_ancestors = [&](int node) {
    for (; node >= 0 && !is_joint[node]; node = parents[node]) is_joint[node] = true;
  };
  for (const tinygltf::Skin& skin : model.skins) {
    for (const int node : skin.joints) add_with_ancestors(node);
  }
  const auto add_targets = [&](std::initializer_list<std::string_view> paths) {
    for (const tinygltf::Animation& animation : model.animations) {
      for (const tinygltf::AnimationChannel& channel : animation.channels) {
        if (std::ranges::count(paths, channel.target_path) > 0)
          add_with_ancestors(channel.target_node);
      }
    }
  };
  add_targets({"translation", "rotation", "scale"});
  // Morph weights need no joint, but a clip needs a rig.
  if (std::ranges::count(is_joint, true) == 0) add_targets({"weights"});
  return is_joint;
}

Mat4d matrix_of(const tinygltf::Node& node) {
  Mat4d matrix;
  std::ranges::copy(node.matrix, matrix.m.begin());
  return matrix;
}

Transformd rest_of(const tinygltf::Node& node) {
  if (!node.matrix.empty()) return decompose(matrix_of(node));
  Transformd rest;
  if (const auto& t = node.translation; !t.empty()) rest.translation = {t[0], t[1], t[2]};
  if (const auto& r = node.rotation; !r.empty()) {
    rest.rotation = normalized(Quatd{r[0], r[1], r[2], r[3]});
  }
  if (const auto& s = node.scale; !s.empty()) rest.scale = {s[0], s[1], s[2]};
  return rest;
}

Result<std::vector<Hanging>> hang_nodes(const tinygltf::Model& model,
                                        const std::vector<int>& parents,
                                        const std::vector<int>& joint_of_node) {
  std::vector<Hanging> hangings(parents.size());
  std::vector<bool> is_hung(parents.size());
  std::vector<int> pending;
  for (int node = 0; node < std::ssize(parents); ++node) {
    if (parents[node] < 0 || joint_of_node[node] >= 0) pending.push_back(node);
  }
  while (!pending.empty()) {
    const int index = pending.back();
    pending.pop_back();
    if (is_hung[index]) continue;
    is_hung[index] = true;
    const tinygltf::Node& node = model.nodes[index];
    if (joint_of_node[index] >= 0) {
      hangings[index].joint = joint_of_node[index];
    } else {
      const Hanging above = parents[index] < 0 ? Hanging{} : hangings[parents[index]];
      hangings[index] = {above.joint,
                         above.joint_from_node *
                             (node.matrix.empty() ? to_matrix(rest_of(node)) : matrix_of(node))};
    }
    pending.insert(pending.end(), node.children.begin(), node.children.end());
  }
  int lost = static_cast<int>(std::find(is_hung.begin(), is_hung.end(), false) - is_hung.begin());
  if (lost == std::ssize(parents)) return hangings;
  // That node may only hang from the cycle.
  for (std::size_t step = 0; step < parents.size(); ++step) lost = parents[lost];
  return failure(ErrorCode::kBadInput, place("nodes", lost) + " is its own ancestor");
}

}  // namespace

std::string node_name(const tinygltf::Model& model, int node) {
  const std::string& name = at(model.nodes, node).name;
  return name.empty() ? "node_" + std::to_string(node) : name;
}

std::string morph_name(const Document& document, int node, std::size_t target) {
  const std::string prefix = node_name(document.model, node) + ".";
  if (const int mesh = at(document.model.nodes, node).mesh; mesh >= 0) {
    const std::vector<std::string>& names = at(document.pass_through.target_names, mesh);
    if (target < names.size() && !names[target].empty()) return prefix + names[target];
  }
  return prefix + "morph_" + std::to_string(target);
}

Result<Rig> read_rig(const tinygltf::Model& model, std::vector<std::string>& notes) {
  const Result<std::vector<int>> parents = find_parents(model);
  if (!parents) return failure(parents.error());
  const std::vector<bool> is_joint = find_joints(model, *parents);

  Rig rig;
  int count = 0;
  for (const bool joint : is_joint) rig.joint_of_node.push_back(joint ? count++ : -1);
  Result<std::vector<Hanging>> hangings = hang_nodes(model, *parents, rig.joint_of_node);
  if (!hangings) return failure(hangings.error());
  rig.hangings = std::move(*hangings);

  for (int index = 0; index < std::ssize(model.nodes); ++index) {
    if (!is_joint[index]) continue;
    const tinygltf::Node& node = model.nodes[index];
    const int parent = (*parents)[index];
    rig.joints.push_back({.name = node_name(model, index),
                          .parent = parent < 0 ? -1 : rig.joint_of_node[parent],
                          .rest = rest_of(node)});
    if (!node.matrix.empty() && detail::is_sheared(matrix_of(node))) {
      notes.push_back(place("nodes", index) + ": the matrix of '" + rig.joints.back().name +
                      "' has shear, which glTF forbids; it was read without");
    }
  }
  return rig;
}

}  // namespace tarsus::gltf
