#include <span>
#include <utility>

#include "tarsus/bake/arrays.hpp"
#include "tarsus/bake/scene.hpp"
#include "tarsus/scene/decompress.hpp"
#include "tarsus/scene/robot_mark.hpp"

namespace tarsus {
namespace {

template <class T>
std::vector<T> copy_of(std::span<const T> values) {
  return {values.begin(), values.end()};
}

SourceMesh decompress(const Mesh& mesh, std::span<const Skin> skins) {
  SourceMesh source{.name = std::string(mesh.name),
                    .material = std::string(mesh.material),
                    .influences = mesh.influences.per_vertex,
                    .joints = copy_of(mesh.influences.joints),
                    .weights = copy_of(mesh.influences.weights),
                    .positions = copy_of(mesh.positions),
                    .normals = copy_of(mesh.normals),
                    .tangents = copy_of(mesh.tangents),
                    .tangent_signs = copy_of(mesh.tangent_signs),
                    .uvs = copy_of(mesh.uvs),
                    .indices = copy_of(mesh.indices)};
  source.weights.resize(source.joints.size(), 1);
  source.dual_weights = copy_of(mesh.dual_weights);
  if (mesh.skinning != Skinning::kLinear) source.dual_weights.resize(mesh.positions.size(), 1);
  if (source.influences > 0) {
    source.skin = static_cast<int>(mesh.skin - skins.data());
  } else {
    source.joint = mesh.skin->joints[0];
    source.joint_from_mesh = cast<double>(mesh.skin->inverse_binds[0]);
  }
  for (const MorphTarget& target : mesh.targets) {
    source.targets.push_back({std::string(target.name), target.rest_weight,
                              copy_of(target.vertices), copy_of(target.positions),
                              copy_of(target.normals), copy_of(target.tangents)});
  }
  return source;
}

}  // namespace

Scene decompress(const Archive& archive) {
  Scene scene = scene_of(archive.skeleton());
  for (const Mesh& mesh : archive.meshes())
    scene.meshes.push_back(decompress(mesh, archive.skins()));
  for (const Skin& skin : archive.skins()) {
    SourceSkin source{.name = skin.name, .joints = {skin.joints.begin(), skin.joints.end()}};
    for (const Mat4& bind : skin.inverse_binds) source.inverse_binds.push_back(cast<double>(bind));
    scene.skins.push_back(std::move(source));
  }
  if (const auto& [springs, colliders, groups] = archive.springs(); !springs.empty()) {
    scene.avatar = {.springs = springs, .colliders = colliders, .collider_groups = groups};
  }
  scene.clips = detail::decompress_clips(archive);
  scene.graph = archive.graph();
  if (archive.is_robot()) mark_as_robot(scene);
  return scene;
}

}  // namespace tarsus
