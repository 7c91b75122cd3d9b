#include "skins.hpp"

#include <algorithm>
#include <cstddef>
#include <set>
#include <string>
#include <utility>

#include "accessor.hpp"
#include "bake/number_text.hpp"
#include "tarsus/bake/evaluate.hpp"

namespace tarsus::gltf {
namespace {

constexpr std::size_t kMatrixSize = 16;
constexpr std::size_t kInfluences = 4;

Result<std::vector<Mat4d>> read_inverse_binds(const tinygltf::Model& model,
                                              const tinygltf::Skin& skin) {
  std::vector<Mat4d> matrices(skin.joints.size());
  if (skin.inverseBindMatrices < 0) return matrices;

  const auto numbers = read_accessor(model, skin.inverseBindMatrices, kMatrixSize);
  if (!numbers) return failure(numbers.error());
  if (numbers->size() < matrices.size() * kMatrixSize) {
    return failure(ErrorCode::kBadInput,
                   "it has " + std::to_string(matrices.size()) + " joints but " +
                       std::to_string(numbers->size() / kMatrixSize) + " inverse bind matrices");
  }
  for (std::size_t i = 0; i < matrices.size(); ++i) {
    std::copy_n(&(*numbers)[i * kMatrixSize], kMatrixSize, matrices[i].m.begin());
  }
  return matrices;
}

/// One joint of a skin, ready to measure vertices.
struct Bone {
  /// From the mesh's space to an offset from the joint in model space, in the rest pose.
  Mat4d offset_from_mesh;
  SourceJoint* joint = nullptr;
};

std::vector<Bone> bones_of(const SourceSkin& skin, std::span<const Mat4d> rest,
                           std::span<SourceJoint> joints) {
  std::vector<Bone> bones;
  bones.reserve(skin.joints.size());
  for (std::size_t i = 0; i < skin.joints.size(); ++i) {
    const Mat4d& model = rest[skin.joints[i]];
    const Mat4d axes = Mat4d::from_columns(model.column(0), model.column(1), model.column(2), {});
    bones.push_back({axes * skin.inverse_binds[i], &joints[skin.joints[i]]});
  }
  return bones;
}

Result<void> measure_influences(const tinygltf::Model& model, std::span<const double> positions,
                                int joints_accessor, int weights_accessor,
                                std::span<const Bone> bones) {
  const auto joints = read_accessor(model, joints_accessor, kInfluences);
  if (!joints) return failure(joints.error());
  const auto weights = read_accessor(model, weights_accessor, kInfluences);
  if (!weights) return failure(weights.error());
  if (joints->size() != positions.size() / 3 * kInfluences || weights->size() != joints->size()) {
    return failure(ErrorCode::kBadInput, "its positions, joints and weights differ in count");
  }

  for (std::size_t i = 0; i < joints->size(); ++i) {
    if ((*weights)[i] == 0) continue;
    const std::size_t vertex = i / kInfluences;
    const double index = (*joints)[i];
    if (index < 0 || index >= static_cast<double>(bones.size())) {
      return failure(ErrorCode::kBadInput, "vertex " + std::to_string(vertex) + " follows joint " +
                                               detail::to_text(index) + " of a skin that has " +
                                               std::to_string(bones.size()));
    }
    const Bone& bone = bones[static_cast<std::size_t>(index)];
    const std::span<const double> p = positions.subspan(3 * vertex);
    const double distance = length(transform_point(bone.offset_from_mesh, {p[0], p[1], p[2]}));
    bone.joint->reach = std::max(bone.joint->reach, distance);
  }
  return {};
}

Result<void> measure_primitive(const tinygltf::Model& model, const tinygltf::Primitive& primitive,
                               std::span<const Bone> bones) {
  const auto attribute = [&](const std::string& name) {
    const auto found = primitive.attributes.find(name);
    return found == primitive.attributes.end() ? -1 : found->second;
  };
  if (attribute("POSITION") < 0 || attribute("JOINTS_0") < 0) return {};
  const auto positions = read_accessor(model, attribute("POSITION"), 3);
  if (!positions) return failure(positions.error());

  for (int set = 0;; ++set) {
    const int joints = attribute("JOINTS_" + std::to_string(set));
    const int weights = attribute("WEIGHTS_" + std::to_string(set));
    if (joints < 0 || weights < 0) return {};
    auto measured = measure_influences(model, *positions, joints, weights, bones);
    if (!measured) return measured;
  }
}

}  // namespace

Result<std::vector<SourceSkin>> read_skins(const tinygltf::Model& model,
                                           std::span<const int> joint_of_node) {
  std::vector<SourceSkin> skins;
  for (const tinygltf::Skin& skin : model.skins) {
    Result<std::vector<Mat4d>> binds = read_inverse_binds(model, skin);
    if (!binds) return failure(binds.error().at(place("skins", skins.size())));

    SourceSkin read{.name = skin.name.empty() ? "skin_" + std::to_string(skins.size()) : skin.name,
                    .inverse_binds = std::move(*binds)};
    for (const int node : skin.joints) read.joints.push_back(joint_of_node[node]);
    skins.push_back(std::move(read));
  }
  return skins;
}

Result<void> measure_reach(const tinygltf::Model& model, Scene& scene) {
  std::set<std::pair<int, int>> skinned_meshes;
  for (const tinygltf::Node& node : model.nodes) {
    if (node.mesh >= 0 && node.skin >= 0) skinned_meshes.emplace(node.mesh, node.skin);
  }
  const std::vector<Mat4d> rest = rest_matrices(scene);
  for (const auto& [mesh, skin] : skinned_meshes) {
    const std::vector<Bone> bones = bones_of(at(scene.skins, skin), rest, scene.joints);
    const std::vector<tinygltf::Primitive>& primitives = at(model.meshes, mesh).primitives;
    for (std::size_t i = 0; i < primitives.size(); ++i) {
      if (const auto measured = measure_primitive(model, primitives[i], bones); !measured) {
        return failure(measured.error().at(place("meshes", mesh) + place(".primitives", i)));
      }
    }
  }
  return {};
}

}  // namespace tarsus::gltf
