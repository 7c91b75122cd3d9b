#include "formats/gltf/write/steps.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "tarsus/scene/geometry.hpp"
#include "tarsus/scene/hierarchy.hpp"

namespace tarsus::gltf::out {
namespace {

using Parts = std::span<const SourceMesh>;

std::vector<Parts> objects_of(Parts meshes) {
  std::vector<Parts> objects;
  for (const SourceMesh& mesh : meshes) {
    if (mesh.positions.empty()) continue;
    const bool continues = mesh.appearance.continues_object && !objects.empty() &&
                           &objects.back().back() + 1 == &mesh &&
                           objects.back().back().skin == mesh.skin;
    if (continues) {
      objects.back() = {objects.back().data(), objects.back().size() + 1};
    } else {
      objects.emplace_back(&mesh, 1);
    }
  }
  return objects;
}

std::span<const SourceMorphTarget> targets_of(Parts parts) {
  return std::ranges::max_element(parts, {},
                                  [](const SourceMesh& part) { return part.targets.size(); })
      ->targets;
}

std::vector<float> rest_weights(std::span<const SourceMorphTarget> targets) {
  std::vector<float> weights(targets.size());
  std::ranges::transform(targets, weights.begin(), &SourceMorphTarget::rest_weight);
  return weights;
}

class NodeWriter {
 public:
  NodeWriter(const Scene& scene, Materials& materials, Buffer& buffer)
      : scene_(&scene),
        materials_(&materials),
        buffer_(&buffer),
        skins_(write_skins(scene, buffer)) {
    for (const SourceJoint& joint : scene.joints) add_node(joint.name, joint.parent, joint.rest);
    for (int joint = 0; joint < std::ssize(scene.joints); ++joint) {
      const SourceJoint& source = scene.joints[joint];
      if (source.tip) add_node(source.name + "_end", joint, {.translation = *source.tip});
    }
  }

  void add_object(Parts parts) {
    const SourceMesh& first = parts.front();
    const std::string& name =
        first.appearance.object.empty() ? first.name : first.appearance.object;
    const bool is_rigid = first.skin < 0;
    const int parent = is_rigid ? first.joint : -1;
    const Mat4d matrix = is_rigid ? first.joint_from_mesh : Mat4d{};

    int node = parent;
    int mesh = 0;
    if (detail::is_sheared(matrix)) {
      // No node can shear, so the vertices take the matrix over.
      std::vector<SourceMesh> moved(parts.begin(), parts.end());
      for (SourceMesh& part : moved) detail::move_vertices(part, matrix);
      node = add_node(name, parent, {});
      mesh = add_mesh(moved, name);
    } else {
      // three.js makes a bone of a node that is in a skin, and finds no morph target on a bone.
      const bool is_its_joint = parent >= 0 && matrix == Mat4d{} &&
                                scene_->joints[parent].name == name && !nodes_[parent].has_mesh &&
                                (targets_of(parts).empty() || !skins_.has_joint[parent]);
      if (!is_its_joint) node = add_node(name, parent, decompose(matrix));
      mesh = shared_mesh(parts, name);
    }
    nodes_[node].has_mesh = true;
    nodes_[node].json.index("mesh", mesh).index("skin", first.skin);
    if (!targets_of(parts).empty()) morphed_.push_back(morphed_node(node, parts));
  }

  void add_socket(const Socket& socket) {
    const bool is_its_joint = socket.joint >= 0 && socket.joint_from_socket == Mat4d{} &&
                              scene_->joints[socket.joint].name == socket.name;
    const int node = is_its_joint
                         ? socket.joint
                         : add_node(socket.name, socket.joint, decompose(socket.joint_from_socket));
    if (!scene_->appearance) return;
    Object extensions;
    extensions.json("KHR_lights_punctual", Object().index("light", socket.light).close());
    nodes_[node].json.index("camera", socket.camera).json("extensions", extensions.close());
  }

  DrivenNodes finish(Object& file) && {
    if (skins_.need_one_root) {
      const int root = add_node("root", -1, {});
      for (int joint = 0; joint < std::ssize(scene_->joints); ++joint) {
        if (nodes_[joint].parent < 0) nodes_[joint].parent = root;
      }
    }
    // Entry 0 lists the roots.
    std::vector<std::vector<int>> children(nodes_.size() + 1);
    for (int i = 0; i < std::ssize(nodes_); ++i) children[nodes_[i].parent + 1].push_back(i);
    std::vector<Value> nodes;
    for (Node& node : nodes_)
      add(nodes, node.json.json("children", Value::array(children[nodes.size() + 1])));

    file.index("scene", 0);
    file.json("scenes",
              Value::array(std::array{Object().json("nodes", Value::array(children[0])).close()}));
    file.json("nodes", Value::array(nodes))
        .json("meshes", Value::array(meshes_))
        .json("skins", Value::array(skins_.json));
    DrivenNodes driven{std::vector<int>(scene_->joints.size()), std::move(morphed_)};
    std::iota(driven.of_joints.begin(), driven.of_joints.end(), 0);
    return driven;
  }

 private:
  struct Node {
    Object json;
    int parent = -1;
    bool has_mesh = false;
  };

  int add_node(const std::string& name, int parent, const Transformd& local) {
    Value json = Object().text("name", name).close();
    set_transform(json, local);
    nodes_.push_back({Object(json), parent});
    return static_cast<int>(nodes_.size() - 1);
  }

  int shared_mesh(Parts parts, const std::string& name) {
    const SourceMesh& first = parts.front();
    if (first.appearance.geometry < 0) return add_mesh(parts, name);
    // Copies differ in whether they have joints, and in the weights of their targets.
    const std::tuple key(first.appearance.geometry, first.skin < 0,
                         rest_weights(targets_of(parts)));
    const auto [entry, is_new] = mesh_of_geometry_.emplace(key, 0);
    if (is_new) entry->second = add_mesh(parts, name);
    return entry->second;
  }

  int add_mesh(Parts parts, const std::string& object) {
    const std::span<const SourceMorphTarget> targets = targets_of(parts);
    std::vector<Value> primitives;
    for (const SourceMesh& part : parts) {
      add(primitives, write_primitive(part, targets.size(), *buffer_)
                          .index("material", materials_->index_for(part)));
    }
    // A target is named after its node when it is read.
    std::vector<std::string> names;
    for (const SourceMorphTarget& target : targets) {
      names.push_back(
          target.name.substr(target.name.starts_with(object + ".") ? object.size() + 1 : 0));
    }
    const MeshAppearance& look = parts.front().appearance;
    Object mesh;
    mesh.text("name", look.geometry < 0 ? object : look.geometry_name);
    mesh.json("primitives", Value::array(primitives))
        .json("weights", Value::array(rest_weights(targets)));
    return add(meshes_,
               mesh.json("extras", Object().json("targetNames", Value::array(names)).close()));
  }

  const Scene* scene_;
  Materials* materials_;
  Buffer* buffer_;
  Skins skins_;
  std::vector<Node> nodes_;
  std::vector<Value> meshes_;
  std::map<std::tuple<int, bool, std::vector<float>>, int> mesh_of_geometry_;
  std::vector<MorphedNode> morphed_;
};

}  // namespace

MorphedNode morphed_node(int node, std::span<const SourceMesh> parts) {
  MorphedNode morphed{node};
  for (const SourceMorphTarget& target : targets_of(parts))
    morphed.targets.push_back({target.name, target.rest_weight});
  return morphed;
}

void set_transform(Value& node, const Transformd& local) {
  const Quatd rotation = normalized(local.rotation);
  erase(node, "matrix");
  set(node, "translation", local.translation == Vec3d{} ? Value() : local.translation);
  set(node, "rotation", rotation == Quatd{} ? Value() : rotation);
  set(node, "scale", local.scale == Vec3d{1, 1, 1} ? Value() : local.scale);
}

DrivenNodes write_nodes(const Scene& scene, Materials& materials, Buffer& buffer, Object& file) {
  NodeWriter writer(scene, materials, buffer);
  for (const Parts parts : objects_of(scene.meshes)) writer.add_object(parts);
  for (const Socket& socket : scene.sockets) writer.add_socket(socket);
  return std::move(writer).finish(file);
}

}  // namespace tarsus::gltf::out
