#include "formats/gltf/read_steps.hpp"

#include <algorithm>
#include <utility>

#include "tarsus/core/messages.hpp"

namespace tarsus::gltf {
namespace {

void name_targets(const Document& document, int index, SourceMesh& mesh) {
  const tinygltf::Node& node = at(document.model.nodes, index);
  const std::vector<double>& weights =
      node.weights.empty() ? at(document.model.meshes, node.mesh).weights : node.weights;
  for (std::size_t i = 0; i < mesh.targets.size(); ++i) {
    mesh.targets[i].name = morph_name(document, index, i);
    if (i < weights.size()) {
      mesh.targets[i].rest_weight = static_cast<float>(std::clamp(weights[i], -1e30, 1e30));
    }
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

Result<void> read_node_meshes(const Document& document, const Rig& rig, int index,
                              std::vector<SourceMesh>& meshes, std::vector<std::string>& notes) {
  const tinygltf::Model& model = document.model;
  const tinygltf::Node& node = at(model.nodes, index);
  const std::vector<tinygltf::Primitive>& primitives = at(model.meshes, node.mesh).primitives;
  const std::size_t first = meshes.size();
  for (std::size_t i = 0; i < primitives.size(); ++i) {
    Result<SourceMesh> mesh =
        read_primitive(model, primitives[i], node.skin < 0 ? nullptr : &at(model.skins, node.skin));
    if (!mesh)
      return failure(mesh.error().at(place("meshes", node.mesh) + place(".primitives", i)));
    if (mesh->positions.empty()) continue;

    mesh->name = node_name(model, index) + (primitives.size() > 1 ? "." + std::to_string(i) : "");
    mesh->appearance.object = node_name(model, index);
    mesh->appearance.continues_object = meshes.size() > first;
    mesh->appearance.geometry = node.mesh;
    mesh->appearance.geometry_name = at(model.meshes, node.mesh).name;
    name_targets(document, index, *mesh);
    if (mesh->influences > 0) {
      mesh->skin = node.skin;
      note_repairs(normalize_weights(*mesh), *mesh, notes);
    } else {
      mesh->joint = at(rig.hangings, index).joint;
      mesh->joint_from_mesh = at(rig.hangings, index).joint_from_node;
    }
    meshes.push_back(std::move(*mesh));
  }
  return {};
}

}  // namespace

Result<std::vector<SourceMesh>> read_meshes(const Document& document, const Rig& rig,
                                            std::vector<std::string>& notes) {
  std::vector<SourceMesh> meshes;
  for (int node = 0; node < std::ssize(document.model.nodes); ++node) {
    if (at(document.model.nodes, node).mesh < 0) continue;
    const Result<void> read = read_node_meshes(document, rig, node, meshes, notes);
    if (!read) return failure(read.error());
  }
  return meshes;
}

}  // namespace tarsus::gltf
