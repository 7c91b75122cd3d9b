#include <algorithm>
#include <utility>

#include "accessor.hpp"
#include "formats/gltf/read_steps.hpp"
#include "tarsus/core/messages.hpp"

// What the default scene shows: its skins, its meshes and its other nodes.

namespace tarsus::gltf {
namespace {

constexpr std::size_t kMatrixSize = 16;

Result<SourceSkin> read_skin(const Document& document, const Rig& rig, int index) {
  const Value& given = at(document["skins"], index);
  const std::string& name = given["name"].text;
  SourceSkin skin{.name = name.empty() ? "skin_" + std::to_string(index) : name};
  for (const Value& node : given["joints"].children)
    skin.joints.push_back(rig.nodes[count_of(node)].joint);
  skin.inverse_binds.resize(skin.joints.size());
  const int accessor = index_of(given["inverseBindMatrices"]);
  if (accessor < 0) return skin;

  const auto numbers = read_accessor(document, accessor, kMatrixSize);
  if (!numbers) return failure(numbers.error());
  if (numbers->size() < skin.joints.size() * kMatrixSize) {
    return failure(ErrorCode::kBadInput,
                   "it has " + std::to_string(skin.joints.size()) + " joints but " +
                       std::to_string(numbers->size() / kMatrixSize) + " inverse bind matrices");
  }
  for (std::size_t i = 0; i < skin.joints.size(); ++i)
    std::copy_n(&(*numbers)[i * kMatrixSize], kMatrixSize, skin.inverse_binds[i].m.begin());
  return skin;
}

void name_targets(const Document& document, const Rig& rig, int index, SourceMesh& mesh) {
  const Value& node = at(document["nodes"], index);
  const Value& own = node["weights"];
  const std::vector<Value>& weights =
      (own.is_null() ? at(document["meshes"], index_of(node["mesh"]))["weights"] : own).children;
  std::vector<std::string> names = morph_names(document, rig.nodes, index, mesh.targets.size());
  for (std::size_t i = 0; i < mesh.targets.size(); ++i) {
    mesh.targets[i].name = std::move(names[i]);
    if (i < weights.size())
      mesh.targets[i].rest_weight = static_cast<float>(std::clamp(weights[i].number, -1e30, 1e30));
  }
}

void note_repairs(const WeightRepairs& repairs, const SourceMesh& mesh,
                  std::vector<std::string>& notes) {
  const auto note = [&](std::size_t count, const std::string& what) {
    if (count == 0) return;
    notes.push_back("mesh '" + mesh.name + "': " + std::to_string(count) + " of " +
                    std::to_string(mesh.positions.size()) + " vertices " + what);
  };
  note(repairs.rescaled, "had weights that do not add up to 1 (at worst " +
                             detail::to_text(repairs.worst_sum) + "); they were normalised");
  note(repairs.trimmed, "had more than 8 weights; the heaviest 8 were kept");
}

/// A mesh for each primitive.
Result<std::vector<SourceMesh>> read_parts(const Document& document, const Rig& rig, int index,
                                           std::vector<std::string>& notes) {
  const Value& node = at(document["nodes"], index);
  const int geometry = index_of(node["mesh"]);
  const Value& given = at(document["meshes"], geometry);
  const int skin = index_of(node["skin"]);
  std::optional<std::size_t> skin_size;
  if (skin >= 0) skin_size = at(document["skins"], skin)["joints"].children.size();

  const std::string name = node_name(document, index);
  const std::vector<Value>& primitives = given["primitives"].children;
  std::vector<SourceMesh> parts;
  for (std::size_t i = 0; i < primitives.size(); ++i) {
    Result<SourceMesh> mesh = read_primitive(document, primitives[i], skin_size);
    if (!mesh) return failure(mesh.error().at(place("meshes", geometry) + place(".primitives", i)));
    if (mesh->positions.empty()) continue;

    mesh->name = name + (primitives.size() > 1 ? "." + std::to_string(i) : "");
    mesh->appearance.object = name;
    mesh->appearance.continues_object = !parts.empty();
    mesh->appearance.geometry = geometry;
    mesh->appearance.geometry_name = given["name"].text;
    name_targets(document, rig, index, *mesh);
    if (mesh->influences > 0) {
      mesh->skin = rig.skins[skin];
      note_repairs(normalize_weights(*mesh), *mesh, notes);
    } else {
      mesh->joint = rig.nodes[index].carrier;
      mesh->joint_from_mesh = rig.nodes[index].carrier_from_node;
    }
    parts.push_back(std::move(*mesh));
  }
  return parts;
}

/// Where each copy of a node's mesh is, in the node's space.
Result<std::vector<Transformd>> read_instances(const Document& document, const Value& attributes) {
  std::vector<Transformd> instances(
      count_of(at(document["accessors"], index_of(at(attributes, 0)))["count"]));
  for (const Value& attribute : attributes.children) {
    const bool turns = attribute.key == "ROTATION";
    if (!turns && attribute.key != "TRANSLATION" && attribute.key != "SCALE") continue;
    const std::size_t width = turns ? 4 : 3;
    const auto numbers = read_accessor(document, index_of(attribute), width);
    if (!numbers) return failure(numbers.error());
    if (numbers->size() != instances.size() * width)
      return failure(ErrorCode::kBadInput, "the attributes of its instances differ in count");
    for (std::size_t i = 0; i < instances.size(); ++i) {
      const double* const v = &(*numbers)[i * width];
      if (turns) instances[i].rotation = normalized(Quatd{v[0], v[1], v[2], v[3]});
      if (attribute.key == "TRANSLATION") instances[i].translation = {v[0], v[1], v[2]};
      if (attribute.key == "SCALE") instances[i].scale = {v[0], v[1], v[2]};
    }
  }
  return instances;
}

/// The attributes of a node's instances; or none.
const Value& instancing_of(const Value& node) {
  static const Value none;
  return node["skin"].is_null() ? node["extensions"][kInstancing]["attributes"] : none;
}

Result<void> add_meshes(const Document& document, const Rig& rig, int index, Scene& scene,
                        std::vector<std::string>& notes) {
  Result<std::vector<SourceMesh>> parts = read_parts(document, rig, index, notes);
  if (!parts) return failure(parts.error());
  const Value& attributes = instancing_of(at(document["nodes"], index));
  if (attributes.children.empty()) {
    std::ranges::move(*parts, std::back_inserter(scene.meshes));
    return {};
  }
  const Result<std::vector<Transformd>> instances = read_instances(document, attributes);
  if (!instances) return failure(instances.error().at(place("nodes", index)));
  for (std::size_t i = 0; i < instances->size(); ++i) {
    for (const SourceMesh& part : *parts) {
      SourceMesh& copy = scene.meshes.emplace_back(part);
      copy.name += ".instance_" + std::to_string(i);
      copy.joint_from_mesh = copy.joint_from_mesh * to_matrix((*instances)[i]);
    }
  }
  return {};
}

/// A plain leaf that is named after its joint with `_end` is that joint's tip.
void add_socket(const Document& document, const Rig& rig, int index, Scene& scene) {
  const Value& node = at(document["nodes"], index);
  const int camera = index_below(node["camera"], document["cameras"].children.size());
  const int light = index_below(node["extensions"][kLights]["light"],
                                document["extensions"][kLights]["lights"].children.size());
  const bool is_plain = camera < 0 && light < 0;
  if (is_plain && (rig.nodes[index].joint >= 0 || !node["mesh"].is_null() ||
                   !node["children"].children.empty()))
    return;

  const int joint = rig.nodes[index].carrier;
  const Mat4d& matrix = rig.nodes[index].carrier_from_node;
  const bool is_tip = is_plain && joint >= 0 && !scene.joints[joint].tip &&
                      node["name"].text == scene.joints[joint].name + "_end" &&
                      matrix == to_matrix(Transformd{.translation = matrix.column(3)});
  if (is_tip) {
    scene.joints[joint].tip = matrix.column(3);
  } else {
    scene.sockets.push_back({node_name(document, index), joint, matrix, camera, light});
  }
}

}  // namespace

Result<Scene> read_model(const Document& document, const Rig& rig,
                         std::vector<std::string>& notes) {
  Scene scene{.joints = rig.joints, .avatar = rig.avatar};
  for (int index = 0; index < std::ssize(rig.skins); ++index) {
    if (rig.skins[index] < 0) continue;
    Result<SourceSkin> skin = read_skin(document, rig, index);
    if (!skin) return failure(skin.error().at(place("skins", index)));
    scene.skins.push_back(std::move(*skin));
  }
  const bool has_room = instances_fit(document, rig);
  std::vector<std::string> left_out;
  for (int index = 0; index < std::ssize(rig.nodes); ++index) {
    if (rig.nodes[index].is_in_scene) add_socket(document, rig, index, scene);
    if (!rig.nodes[index].is_shown || at(document["nodes"], index)["mesh"].is_null()) continue;
    if (!has_room && !instancing_of(at(document["nodes"], index)).children.empty()) {
      left_out.push_back(node_name(document, index));
    } else if (const auto added = add_meshes(document, rig, index, scene, notes); !added) {
      return failure(added.error());
    }
  }
  if (!left_out.empty()) {
    notes.push_back(
        "a mesh for each instance would pass the limit on size, so only converting this file to "
        "glTF keeps " +
        detail::listing(left_out));
  }
  return scene;
}

}  // namespace tarsus::gltf
