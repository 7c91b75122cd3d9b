#include "rig.hpp"

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <string_view>
#include <utility>

#include "tarsus/core/names.hpp"
#include "tarsus/scene/hierarchy.hpp"

namespace tarsus::gltf {
namespace {

Result<void> find_parents(const Document& document, std::vector<Node>& nodes) {
  for (int node = 0; node < std::ssize(nodes); ++node) {
    for (const Value& index : at(document["nodes"], node)["children"].children) {
      int& parent = nodes[count_of(index)].parent;
      if (parent >= 0 && parent != node) {
        return failure(ErrorCode::kBadInput, place("nodes", count_of(index)) +
                                                 " is a child of both " + place("nodes", parent) +
                                                 " and " + place("nodes", node));
      }
      parent = node;
    }
  }
  return {};
}

/// Fails on a cycle.
Result<std::vector<int>> parents_first(const Document& document, std::span<const Node> nodes) {
  std::vector<int> order;
  std::vector<bool> is_listed(nodes.size());
  const auto list = [&](int node) {
    if (!is_listed[node]) order.push_back(node);
    is_listed[node] = true;
  };
  for (int node = 0; node < std::ssize(nodes); ++node) {
    if (nodes[node].parent < 0) list(node);
  }
  // NOLINTNEXTLINE(modernize-loop-convert): it grows on the way.
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (const Value& child : at(document["nodes"], order[i])["children"].children)
      list(index_of(child));
  }
  if (order.size() == nodes.size()) return order;
  auto lost = std::find(is_listed.begin(), is_listed.end(), false) - is_listed.begin();
  // That node may only hang from the cycle.
  for (std::size_t step = 0; step < nodes.size(); ++step) lost = nodes[lost].parent;
  return failure(ErrorCode::kBadInput, place("nodes", lost) + " is its own ancestor");
}

/// A file whose scene is absent or empty is a library, and all of it counts but the coarser levels
/// of detail.
void find_default_scene(const Document& document, std::span<const int> order,
                        std::vector<Node>& nodes) {
  const std::vector<Value>& scenes = document["scenes"].children;
  const int chosen = std::max(index_below(document["scene"], scenes.size()), 0);
  const std::span<const Value> roots =
      scenes.empty() ? std::span<const Value>() : scenes[chosen]["nodes"].children;
  for (const Value& root : roots) nodes[count_of(root)].is_in_scene = true;
  if (roots.empty()) {
    for (Node& node : nodes) node.is_in_scene = node.parent < 0;
    for (const Value& node : document["nodes"].children) {
      for (const Value& coarser : node["extensions"]["MSFT_lod"]["ids"].children)
        nodes[count_of(coarser)].is_in_scene = false;
    }
  }
  for (const int index : order) {
    Node& node = nodes[index];
    const bool is_root = node.parent < 0 || !nodes[node.parent].is_in_scene;
    const Value& visible =
        at(document["nodes"], index)["extensions"]["KHR_node_visibility"]["visible"];
    node.is_in_scene = node.is_in_scene || !is_root;
    node.is_shown = node.is_in_scene && (is_root || nodes[node.parent].is_shown) &&
                    (visible.kind != Value::Kind::kBoolean || visible.integer != 0);
  }
}

/// Those that a mesh of the scene uses, or that mark a skeleton in it.
std::vector<int> choose_skins(const Document& document, std::span<const Node> nodes) {
  std::vector<int> skins;
  for (const Value& skin : document["skins"].children) {
    const auto is_in_scene = [&](const Value& joint) { return nodes[count_of(joint)].is_in_scene; };
    skins.push_back(std::ranges::all_of(skin["joints"].children, is_in_scene) ? 0 : -1);
  }
  for (int node = 0; node < std::ssize(nodes); ++node) {
    const int skin = index_of(at(document["nodes"], node)["skin"]);
    if (skin >= 0 && nodes[node].is_in_scene) skins[skin] = 0;
  }
  int count = 0;
  for (int& skin : skins) skin = skin < 0 ? -1 : count++;
  return skins;
}

std::vector<bool> find_joints(const Document& document, const Rig& rig) {
  std::vector<bool> is_joint(rig.nodes.size());
  const auto add_with_ancestors = [&](int node) {
    for (; node >= 0 && !is_joint[node]; node = rig.nodes[node].parent) is_joint[node] = true;
  };
  for (int skin = 0; skin < std::ssize(rig.skins); ++skin) {
    if (rig.skins[skin] < 0) continue;
    for (const Value& node : at(document["skins"], skin)["joints"].children)
      add_with_ancestors(index_of(node));
  }
  if (rig.avatar) detail::for_each_joint(*rig.avatar, add_with_ancestors);
  for (const Value& node : document["extensions"][kMotion]["joints"].children)
    add_with_ancestors(index_of(node));
  const auto add_targets = [&](bool of_weights) {
    for (const Value& animation : document["animations"].children) {
      for (const Value& channel : animation["channels"].children) {
        const Target target = target_of(document, channel);
        if (target.node >= 0 && (target.path == "weights") == of_weights &&
            rig.nodes[target.node].is_in_scene && rig.nodes[target.node].expression.empty())
          add_with_ancestors(target.node);
      }
    }
  };
  add_targets(/*of_weights=*/false);
  // Morph weights need no joint, but a clip needs a rig.
  if (std::ranges::count(is_joint, true) == 0) add_targets(/*of_weights=*/true);
  return is_joint;
}

void hang_nodes(const Document& document, std::span<const int> order, std::vector<Node>& nodes) {
  for (const int index : order) {
    Node& node = nodes[index];
    node.carrier = node.joint;
    if (node.joint >= 0) continue;
    node.carrier_from_node = matrix_of(at(document["nodes"], index));
    if (node.parent < 0) continue;
    node.carrier = nodes[node.parent].carrier;
    node.carrier_from_node = nodes[node.parent].carrier_from_node * node.carrier_from_node;
  }
}

void name_morph_owners(const Document& document, std::vector<Node>& nodes) {
  std::vector<int> morphed;
  std::vector<std::string> names;
  for (int node = 0; node < std::ssize(nodes); ++node) {
    nodes[node].morph_owner = node_name(document, node);
    if (!nodes[node].is_in_scene || target_count(document, node) == 0) continue;
    morphed.push_back(node);
    names.push_back(nodes[node].morph_owner);
  }
  names = unique_names(names);
  for (std::size_t i = 0; i < names.size(); ++i) nodes[morphed[i]].morph_owner = names[i];
}

/// Takes a number off the front, or gives -1.
int take_index(std::string_view& text) {
  int index = -1;
  const char* const end = std::from_chars(text.data(), text.data() + text.size(), index).ptr;
  text.remove_prefix(end - text.data());
  return index;
}

bool take(std::string_view& text, std::string_view start) {
  const bool is_there = text.starts_with(start);
  if (is_there) text.remove_prefix(start.size());
  return is_there;
}

}  // namespace

Target target_of(const Document& document, const Value& channel) {
  const Value& given = channel["target"];
  Target target{index_of(given["node"]), given["path"].text};
  if (std::string_view rest = given["extensions"][kPointer]["pointer"].text;
      target.path == "pointer" && take(rest, "/nodes/")) {
    target.node = take_index(rest);
    if (take(rest, "/weights/")) {
      target.weight = take_index(rest);
      if (target.weight >= 0 && rest.empty()) target.path = "weights";
    } else if (take(rest, "/")) {
      target.path = rest;
    }
  }
  const std::string& path = target.path;
  const bool is_known =
      path == "translation" || path == "rotation" || path == "scale" || path == "weights";
  const bool is_node = target.node >= 0 && target.node < std::ssize(document["nodes"].children);
  return is_known && is_node ? target : Target{};
}

std::string node_name(const Document& document, int node) {
  const std::string& name = at(document["nodes"], node)["name"].text;
  return name.empty() ? "node_" + std::to_string(node) : name;
}

std::size_t target_count(const Document& document, int node) {
  const int mesh = index_of(at(document["nodes"], node)["mesh"]);
  std::size_t count = 0;
  if (mesh < 0) return count;
  for (const Value& primitive : at(document["meshes"], mesh)["primitives"].children)
    count = std::max(count, primitive["targets"].children.size());
  return count;
}

std::vector<std::string> morph_names(const Document& document, std::span<const Node> nodes,
                                     int node, std::size_t count) {
  std::span<const Value> given;
  if (const int index = index_of(at(document["nodes"], node)["mesh"]); index >= 0 && count > 0) {
    const Value& mesh = at(document["meshes"], index);
    given = mesh["extras"]["targetNames"].children;
    // Where VRM 0.x has them.
    if (given.empty() && !mesh["primitives"].children.empty())
      given = at(mesh["primitives"], 0)["extras"]["targetNames"].children;
  }
  const std::string prefix = nodes[node].morph_owner + ".";
  std::vector<std::string> names;
  for (std::size_t i = 0; i < count; ++i) {
    const bool is_named = i < given.size() && !given[i].text.empty();
    names.push_back(prefix + (is_named ? given[i].text : "morph_" + std::to_string(i)));
  }
  return unique_names(names);
}

Mat4d matrix_of(const Value& node) {
  if (node["matrix"].is_null()) return to_matrix(transform_of(node));
  Mat4d matrix;
  std::ranges::transform(node["matrix"].children, matrix.m.begin(), &Value::number);
  return matrix;
}

Transformd transform_of(const Value& node) {
  if (!node["matrix"].is_null()) return decompose(matrix_of(node));
  Transformd rest;
  if (const auto& t = node["translation"].children; !t.empty())
    rest.translation = {t[0].number, t[1].number, t[2].number};
  if (const auto& r = node["rotation"].children; !r.empty())
    rest.rotation = normalized(Quatd{r[0].number, r[1].number, r[2].number, r[3].number});
  if (const auto& s = node["scale"].children; !s.empty())
    rest.scale = {s[0].number, s[1].number, s[2].number};
  return rest;
}

Result<Rig> read_rig(const Document& document, std::vector<std::string>& notes) {
  Rig rig{.nodes = std::vector<Node>(document["nodes"].children.size())};
  const Result<std::vector<int>> order = find_parents(document, rig.nodes).and_then([&] {
    return parents_first(document, rig.nodes);
  });
  if (!order) return failure(order.error());
  find_default_scene(document, *order, rig.nodes);
  name_morph_owners(document, rig.nodes);
  rig.skins = choose_skins(document, rig.nodes);
  rig.avatar = read_avatar(document, rig.nodes);

  const std::vector<bool> is_joint = find_joints(document, rig);
  int count = 0;
  for (std::size_t i = 0; i < is_joint.size(); ++i) rig.nodes[i].joint = is_joint[i] ? count++ : -1;
  hang_nodes(document, *order, rig.nodes);
  if (rig.avatar)
    detail::for_each_joint(*rig.avatar, [&](int& node) { node = rig.nodes[node].joint; });

  for (int index = 0; index < std::ssize(rig.nodes); ++index) {
    if (!is_joint[index]) continue;
    const Value& node = at(document["nodes"], index);
    const int parent = rig.nodes[index].parent;
    rig.joints.push_back({.name = node_name(document, index),
                          .parent = parent < 0 ? -1 : rig.nodes[parent].joint,
                          .rest = transform_of(node)});
    if (!node["matrix"].is_null() && detail::is_sheared(matrix_of(node))) {
      notes.push_back(place("nodes", index) + ": the matrix of '" + rig.joints.back().name +
                      "' has shear, which glTF forbids; it was read without");
    }
  }
  return rig;
}

}  // namespace tarsus::gltf
