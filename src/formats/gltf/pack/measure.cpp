#include <algorithm>

#include "formats/gltf/pack/steps.hpp"

namespace tarsus::gltf::pack {
namespace {

/// For each vertex, how far the offset of any one morph target is off.
std::vector<double> morph_errors(const SourceMesh& source, const SourceMesh& packed,
                                 std::span<const std::uint32_t> places) {
  std::vector<double> errors(places.size());
  const auto dense = [](const SourceMorphTarget& target, std::size_t count) {
    std::vector<Vec3d> offsets(count);
    for (std::size_t i = 0; i < target.vertices.size(); ++i)
      offsets[target.vertices[i]] = cast<double>(target.positions[i]);
    return offsets;
  };
  for (std::size_t target = 0; target < source.targets.size(); ++target) {
    const std::vector<Vec3d> was = dense(source.targets[target], places.size());
    const std::vector<Vec3d> is = dense(packed.targets[target], packed.positions.size());
    for (std::size_t vertex = 0; vertex < places.size(); ++vertex) {
      if (places[vertex] != kDropped)
        errors[vertex] = std::max(errors[vertex], length(is[places[vertex]] - was[vertex]));
    }
  }
  return errors;
}

}  // namespace

MeshErrors measure(const Scene& model, const Scene& decoded, const VertexMaps& maps,
                   const Sensitivity& sensitivity) {
  MeshErrors errors{.of_joints = std::vector<double>(model.joints.size())};
  const auto add = [&](int joint, double metres) {
    double& worst = joint < 0 ? errors.of_the_rest : errors.of_joints[joint];
    worst = std::max(worst, metres);
  };
  for (std::size_t mesh = 0; mesh < maps.size(); ++mesh) {
    const SourceMesh& source = model.meshes[mesh];
    const SourceMesh& packed = decoded.meshes[mesh];
    const std::vector<double> morphs = morph_errors(source, packed, maps[mesh]);
    for (std::size_t vertex = 0; vertex < maps[mesh].size(); ++vertex) {
      const std::size_t place = maps[mesh][vertex];
      if (place == kDropped) continue;
      const double moved =
          length(cast<double>(packed.positions[place]) - cast<double>(source.positions[vertex])) +
          sensitivity.morph_load(mesh) * morphs[vertex];
      double metres = moved * sensitivity.stretch(mesh, vertex);
      if (source.skin < 0) {
        add(source.joint, metres);
        continue;
      }
      const auto joints =
          std::span(packed.joints).subspan(place * packed.influences, packed.influences);
      const auto weights =
          std::span(packed.weights).subspan(place * packed.influences, packed.influences);
      metres += sensitivity.reweighted(mesh, vertex, joints, weights);
      const SourceSkin& was = model.skins[source.skin];
      for (std::size_t i = 0; i < joints.size(); ++i) {
        Mat4d change = decoded.skins[source.skin].inverse_binds[joints[i]];
        for (std::size_t k = 0; k < change.m.size(); ++k)
          change.m[k] -= was.inverse_binds[joints[i]].m[k];
        const double shift =
            length(transform_point(change, cast<double>(packed.positions[place]))) +
            stretch_of(change) * (sensitivity.morph_reach(mesh, vertex) + moved);
        metres += weights[i] * shift * sensitivity.joint_stretch(was.joints[joints[i]]);
      }
      for (std::size_t i = 0; i < joints.size(); ++i) {
        if (weights[i] != 0) add(was.joints[joints[i]], metres);
      }
    }
  }
  return errors;
}

}  // namespace tarsus::gltf::pack
