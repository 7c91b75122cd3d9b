#include "pipeline/vertices.hpp"

#include <algorithm>
#include <variant>

#include "tarsus/bake/compress.hpp"

namespace tarsus {

Result<Archive> meshes_of(const Asset& asset) {
  if (const auto* archive = std::get_if<Archive>(&asset.content)) return *archive;
  const auto& scene = std::get<Scene>(asset.content);
  Result<Compressed> stored =
      compress({.joints = scene.joints, .skins = scene.skins, .meshes = scene.meshes});
  if (!stored) return failure(stored.error().at(asset.path));
  return Archive::from_bytes(std::move(stored->archive));
}

std::vector<Vec3> posed_vertices(const Mesh& mesh, std::span<const Mat4d> matrices,
                                 std::span<const std::string> track_names,
                                 std::span<const double> track_values) {
  std::vector<float> weights;
  for (const MorphTarget& target : mesh.targets) {
    const std::size_t track = std::ranges::find(track_names, target.name) - track_names.begin();
    weights.push_back(track < track_names.size() ? static_cast<float>(track_values[track])
                                                 : target.rest_weight);
  }
  std::vector<Mat4> model(matrices.size());
  std::ranges::transform(matrices, model.begin(), [](const Mat4d& m) { return cast<float>(m); });
  std::vector<Mat4> palette(mesh.skin->joints.size());
  to_skinning_matrices(*mesh.skin, model, palette);

  std::vector<Vec3> positions(mesh.positions.size());
  const VertexBuffers buffers{.positions = positions};
  morph(mesh, weights, buffers);
  skin(buffers, mesh.influences, palette, buffers);
  return positions;
}

}  // namespace tarsus
