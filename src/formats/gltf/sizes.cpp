#include "formats/gltf/read_steps.hpp"

#include <algorithm>
#include <cstdint>

#include "accessor.hpp"

namespace tarsus::gltf {
namespace {

// What each thing costs however small it is, in numbers. Sums are doubles, which cannot wrap.
constexpr double kCostOfCurves = 24;
constexpr double kCostOfArray = 96;

double declared(const tinygltf::Model& model, int accessor) {
  return static_cast<double>(numbers_in(model, accessor));
}

double cost_of_clips(const tinygltf::Model& model, const Rig& rig) {
  double cost = 0;
  for (const tinygltf::Animation& animation : model.animations) {
    cost += kCostOfCurves * static_cast<double>(rig.joints.size());
    for (const tinygltf::AnimationChannel& channel : animation.channels) {
      if (channel.sampler >= std::ssize(animation.samplers)) continue;
      const tinygltf::AnimationSampler& sampler = at(animation.samplers, channel.sampler);
      const double keys = declared(model, sampler.input);
      const double values = declared(model, sampler.output);
      // Each weight of a key becomes a track.
      const double tracks = channel.target_path == "weights" ? values / std::max(keys, 1.0) : 0;
      cost += std::max(keys, values) + kCostOfCurves * tracks;
    }
  }
  return cost;
}

double cost_of_primitive(const tinygltf::Model& model, const tinygltf::Primitive& primitive) {
  double vertices = 0;
  for (const auto& [name, accessor] : primitive.attributes) {
    vertices = std::max(vertices, static_cast<double>(at(model.accessors, accessor).count));
  }
  // Meshes hold floats, at half the size of a key's numbers.
  const auto arrays =
      static_cast<double>(1 + primitive.attributes.size() + primitive.targets.size());
  return (2 * vertices + kCostOfArray) * arrays + declared(model, primitive.indices);
}

double cost_of_meshes(const tinygltf::Model& model) {
  std::vector<double> costs;
  for (const tinygltf::Mesh& mesh : model.meshes) {
    double& cost = costs.emplace_back();
    for (const tinygltf::Primitive& primitive : mesh.primitives)
      cost += cost_of_primitive(model, primitive);
  }
  double cost = 0;
  for (const tinygltf::Node& node : model.nodes) cost += node.mesh < 0 ? 0 : at(costs, node.mesh);
  for (const tinygltf::Skin& skin : model.skins) cost += declared(model, skin.inverseBindMatrices);
  return cost;
}

}  // namespace

Result<void> check_sizes(const Document& document, const Rig& rig) {
  const double clips = cost_of_clips(document.model, rig);
  const double meshes = cost_of_meshes(document.model);
  if (clips + meshes <= static_cast<double>(document.allowance)) return {};
  return failure(
      ErrorCode::kLimit,
      std::string(clips > meshes ? "its animations" : "its meshes and skins") + " declare " +
          std::to_string(static_cast<std::uint64_t>(std::min(std::max(clips, meshes), 1e18))) +
          " numbers; for a file of this size the limit is " + std::to_string(document.allowance));
}

}  // namespace tarsus::gltf
