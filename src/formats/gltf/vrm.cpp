#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "rig.hpp"

// The extensions VRM (0.x), VRMC_vrm, VRMC_vrm_animation and VRMC_springBone, with its extended
// colliders and its limits, as the VRM Consortium's specifications define them. None of this has
// passed a schema.

namespace tarsus::gltf {
namespace {

/// Metres. VRM 0.x lets the last joint of a chain swing as if a bone this long went on from it.
constexpr double kTailLength = 0.07;

/// What VRM 1.0 calls a bone or a preset of VRM 0.x.
std::string renamed(const std::string& name) {
  static constexpr auto kNewNames = std::to_array<std::array<std::string_view, 2>>({
      {"leftThumbProximal", "leftThumbMetacarpal"},
      {"leftThumbIntermediate", "leftThumbProximal"},
      {"rightThumbProximal", "rightThumbMetacarpal"},
      {"rightThumbIntermediate", "rightThumbProximal"},
      {"a", "aa"},
      {"i", "ih"},
      {"u", "ou"},
      {"e", "ee"},
      {"o", "oh"},
      {"joy", "happy"},
      {"sorrow", "sad"},
      {"fun", "relaxed"},
      {"blink_l", "blinkLeft"},
      {"blink_r", "blinkRight"},
      {"lookup", "lookUp"},
      {"lookdown", "lookDown"},
      {"lookleft", "lookLeft"},
      {"lookright", "lookRight"},
  });
  for (const auto& [old_name, new_name] : kNewNames) {
    if (name == old_name) return std::string(new_name);
  }
  return name;
}

double number_or(const Value& value, double otherwise) {
  return value.is_number() ? value.number : otherwise;
}

Vec3d vector_or(const Value& value, Vec3d otherwise = {}) {
  if (value.children.size() != 3) return otherwise;
  if (value.kind == Value::Kind::kArray)
    return {at(value, 0).number, at(value, 1).number, at(value, 2).number};
  // VRM 0.x left these in Unity's axes.
  return {value["x"].number, value["y"].number, 0 - value["z"].number};
}

std::vector<int> indices_below(const Value& list, std::size_t size) {
  std::vector<int> indices;
  for (const Value& entry : list.children) {
    if (const int index = index_below(entry, size); index >= 0) indices.push_back(index);
  }
  return indices;
}

/// The shape of a collider of VRM 1.0. With the extension, the collider's own is only a fallback.
const Value& shape_of(const Value& collider) {
  for (const Value* owner :
       {&collider["extensions"]["VRMC_springBone_extended_collider"], &collider}) {
    for (const char* kind : {"capsule", "sphere", "plane"}) {
      if (const Value& shape = (*owner)["shape"][kind]; !shape.is_null()) return shape;
    }
  }
  return collider["shape"]["sphere"];
}

Vec3d translation_of(const Value& node) {
  const Value& matrix = node["matrix"];
  if (matrix.children.size() != 16) return vector_or(node["translation"]);
  return {at(matrix, 12).number, at(matrix, 13).number, at(matrix, 14).number};
}

/// A limit's frame has +y along the bone, by the shortest arc, and then its own rotation.
std::optional<SpringLimit> limit_of(const Value& joint, Vec3d bone) {
  const Value& shapes = joint["extensions"]["VRMC_springBone_limit"]["limit"];
  for (const std::string_view kind : {"cone", "hinge", "spherical"}) {
    const Value& shape = shapes[kind];
    if (shape.is_null()) continue;
    bone = normalized(bone);
    Quatd frame =
        bone.y < -1 + 1e-8 ? Quatd{1, 0, 0, 0} : normalized(Quatd{bone.z, 0, -bone.x, 1 + bone.y});
    if (const Value& q = shape["rotation"]; q.children.size() == 4) {
      frame = frame *
              normalized(Quatd{at(q, 0).number, at(q, 1).number, at(q, 2).number, at(q, 3).number});
    }
    SpringLimit limit{.angle = number_or(shape["angle"], kPi),
                      .axis = rotate(frame, Vec3d{0, 1, 0}),
                      .hinge = rotate(frame, Vec3d{1, 0, 0})};
    if (kind == "hinge") limit.yaw = 0;
    if (kind == "spherical") {
      // An earlier draft calls them phi and theta.
      limit.angle = number_or(shape["pitch"], number_or(shape["phi"], kPi));
      limit.yaw = number_or(shape["yaw"], number_or(shape["theta"], kPi / 2));
    }
    return limit;
  }
  return std::nullopt;
}

class AvatarReader {
 public:
  AvatarReader(const Document& document, std::vector<Node>& nodes)
      : document_(&document), nodes_(&nodes), swings_(nodes.size()) {}

  Avatar read_version_0(const Value& vrm) && {
    avatar_.version = 0;
    for (const Value& bone : vrm["humanoid"]["humanBones"].children)
      add_bone(renamed(bone["bone"].text), bone);
    read_blend_shapes(vrm["blendShapeMaster"]["blendShapeGroups"]);
    const Value& secondary = vrm["secondaryAnimation"];
    for (const Value& group : secondary["colliderGroups"].children) {
      std::vector<int>& members = avatar_.collider_groups.emplace_back();
      for (const Value& sphere : group["colliders"].children) {
        if (const int added = add_collider(group["node"], sphere); added >= 0)
          members.push_back(added);
      }
    }
    for (const Value& group : secondary["boneGroups"].children) read_bone_group(group);
    return std::move(avatar_);
  }

  Avatar read_version_1(const Value& vrm, const Value& physics) && {
    for (const Value& bone : vrm["humanoid"]["humanBones"].children) add_bone(bone.key, bone);
    for (const char* kind : {"preset", "custom"}) {
      for (const Value& given : vrm["expressions"][kind].children) read_expression(given);
    }
    std::vector<int> colliders;
    for (const Value& collider : physics["colliders"].children) {
      colliders.push_back(add_collider(collider["node"], shape_of(collider)));
    }
    for (const Value& group : physics["colliderGroups"].children) {
      std::vector<int>& members = avatar_.collider_groups.emplace_back();
      for (const int given : indices_below(group["colliders"], colliders.size())) {
        if (colliders[given] >= 0) members.push_back(colliders[given]);
      }
    }
    for (const Value& given : physics["springs"].children) {
      Spring spring = spring_of(given, given["name"].text);
      const Value* before = nullptr;
      for (const Value& joint : given["joints"].children) {
        const int node = node_in(joint["node"]);
        if (node < 0) continue;
        if (before != nullptr) {
          spring.joints.back().limit =
              limit_of(*before, translation_of(at((*document_)["nodes"], node)));
        }
        spring.joints.push_back(spring_joint(node, joint, joint["stiffness"]));
        before = &joint;
      }
      if (!spring.joints.empty()) avatar_.springs.push_back(std::move(spring));
    }
    return std::move(avatar_);
  }

 private:
  [[nodiscard]] int node_in(const Value& value) const {
    const int node = index_below(value, nodes_->size());
    return node >= 0 && (*nodes_)[node].is_in_scene ? node : -1;
  }

  void add_bone(const std::string& name, const Value& bone) {
    if (const int node = node_in(bone["node"]); node >= 0) avatar_.humanoid.push_back({name, node});
  }

  void add_morph(int node, const Value& index, double weight) {
    if (node < 0) return;
    const auto [entry, is_new] = morph_names_.try_emplace(node);
    std::vector<std::string>& names = entry->second;
    if (is_new) names = morph_names(*document_, *nodes_, node, target_count(*document_, node));
    if (const int target = index_below(index, names.size()); target >= 0)
      avatar_.expressions.back().morphs.push_back({names[target], weight});
  }

  void read_expression(const Value& given) {
    avatar_.expressions.push_back({given.key, given["isBinary"].integer != 0});
    for (const Value& bind : given["morphTargetBinds"].children)
      add_morph(node_in(bind["node"]), bind["index"], bind["weight"].number);
    if (const int node = node_in(given["node"]); node >= 0) (*nodes_)[node].expression = given.key;
  }

  void read_blend_shapes(const Value& groups) {
    std::vector<int> node_of_mesh((*document_)["meshes"].children.size(), -1);
    for (int node = static_cast<int>(nodes_->size()); node-- > 0;) {
      const int mesh = index_of(at((*document_)["nodes"], node)["mesh"]);
      if (mesh >= 0 && (*nodes_)[node].is_in_scene) node_of_mesh[mesh] = node;
    }
    for (const Value& group : groups.children) {
      const std::string& preset = group["presetName"].text;
      const bool is_custom = preset.empty() || preset == "unknown";
      avatar_.expressions.push_back(
          {is_custom ? group["name"].text : renamed(preset), group["isBinary"].integer != 0});
      for (const Value& bind : group["binds"].children) {
        if (const int mesh = index_below(bind["mesh"], node_of_mesh.size()); mesh >= 0)
          add_morph(node_of_mesh[mesh], bind["index"], bind["weight"].number / 100);
      }
    }
  }

  /// Returns its index, or -1.
  int add_collider(const Value& node, const Value& shape) {
    if (node_in(node) < 0 || shape.is_null()) return -1;
    Collider& collider =
        avatar_.colliders.emplace_back(Collider{.joint = node_in(node),
                                                .offset = vector_or(shape["offset"]),
                                                .radius = shape["radius"].number});
    if (shape.key == "capsule") collider.tail = vector_or(shape["tail"]);
    if (shape.key == "plane") collider.normal = vector_or(shape["normal"], {0, 0, 1});
    collider.is_inside = shape["inside"].integer != 0;
    return static_cast<int>(avatar_.colliders.size() - 1);
  }

  [[nodiscard]] Spring spring_of(const Value& given, const std::string& name) const {
    Spring spring{
        .name = name.substr(0, 256),
        .collider_groups = indices_below(given["colliderGroups"], avatar_.collider_groups.size()),
        .center = node_in(given["center"])};
    // Each chain of a group has a copy, so their number is bounded.
    spring.collider_groups.resize(std::min<std::size_t>(spring.collider_groups.size(), 256));
    return spring;
  }

  static SpringJoint spring_joint(int node, const Value& given, const Value& stiffness) {
    return {node,
            given["hitRadius"].number,
            number_or(stiffness, 1),
            given["gravityPower"].number,
            vector_or(given["gravityDir"], {0, -1, 0}),
            number_or(given["dragForce"], 0.5)};
  }

  /// All below a group's roots swings. Each joint aims at its first child, and any other child
  /// starts a chain of its own.
  void read_bone_group(const Value& group) {
    Spring start = spring_of(group, group["comment"].text);
    start.tail_length = kTailLength;
    // The specification spells it so.
    SpringJoint link = spring_joint(0, group, group["stiffiness"]);
    std::vector<int> roots;
    for (const Value& bone : group["bones"].children) roots.push_back(node_in(bone));
    for (std::size_t i = 0; i < roots.size(); ++i) {
      Spring spring = start;
      for (link.joint = roots[i]; link.joint >= 0 && !swings_[link.joint];) {
        swings_[link.joint] = true;
        spring.joints.push_back(link);
        const auto& children = at((*document_)["nodes"], link.joint)["children"].children;
        link.joint = children.empty() ? -1 : index_of(children.front());
        for (std::size_t k = 1; k < children.size(); ++k) roots.push_back(index_of(children[k]));
      }
      if (!spring.joints.empty()) avatar_.springs.push_back(std::move(spring));
    }
  }

  const Document* document_;
  std::vector<Node>* nodes_;
  std::vector<bool> swings_;
  std::map<int, std::vector<std::string>> morph_names_;
  Avatar avatar_;
};

}  // namespace

std::optional<Avatar> read_avatar(const Document& document, std::vector<Node>& nodes) {
  const Value& extensions = document["extensions"];
  for (const std::string_view name : {std::string_view("VRMC_vrm"), kVrmAnimation}) {
    if (!extensions[name].is_null())
      return AvatarReader(document, nodes)
          .read_version_1(extensions[name], extensions["VRMC_springBone"]);
  }
  if (extensions["VRM"].is_null()) return std::nullopt;
  return AvatarReader(document, nodes).read_version_0(extensions["VRM"]);
}

}  // namespace tarsus::gltf
