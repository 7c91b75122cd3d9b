#include "formats/gltf/read_steps.hpp"

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>

#include "accessor.hpp"
#include "tarsus/scene/evaluate.hpp"

namespace tarsus::gltf {
namespace {

constexpr std::size_t kMatrixSize = 16;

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

void measure_reach(Scene& scene) {
  const std::vector<Mat4d> rest = rest_matrices(scene);
  for (const SourceMesh& mesh : scene.meshes) {
    if (mesh.skin < 0) continue;
    const std::vector<Bone> bones = bones_of(at(scene.skins, mesh.skin), rest, scene.joints);
    for (std::size_t i = 0; i < mesh.joints.size(); ++i) {
      if (mesh.weights[i] == 0) continue;
      const Bone& bone = bones[mesh.joints[i]];
      const Vec3d vertex = cast<double>(mesh.positions[i / mesh.influences]);
      bone.joint->reach =
          std::max(bone.joint->reach, length(transform_point(bone.offset_from_mesh, vertex)));
    }
  }
}

}  // namespace tarsus::gltf
