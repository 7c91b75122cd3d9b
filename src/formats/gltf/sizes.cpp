#include "formats/gltf/read_steps.hpp"

#include <algorithm>
#include <cstdint>

#include "accessor.hpp"

namespace tarsus::gltf {
namespace {

// What each thing costs however small it is, in numbers. Sums are doubles, which cannot wrap.
constexpr double kCostOfCurves = 24;
constexpr double kCostOfArray = 96;

double declared(const Document& document, const Value& accessor) {
  return static_cast<double>(numbers_in(document, accessor));
}

double cost_of_clips(const Document& document, const Rig& rig) {
  double cost = 0;
  for (const Value& animation : document["animations"].children) {
    cost += kCostOfCurves * static_cast<double>(rig.joints.size());
    const std::vector<Value>& samplers = animation["samplers"].children;
    for (const Value& channel : animation["channels"].children) {
      const int index = index_below(channel["sampler"], samplers.size());
      if (index < 0) continue;
      const double keys = declared(document, samplers[index]["input"]);
      const double values = declared(document, samplers[index]["output"]);
      // Each number of a key may become a track.
      cost += std::max(keys, values) + kCostOfCurves * values / std::max(keys, 1.0);
    }
  }
  return cost;
}

/// The most elements that any of the attributes has.
double count_in(const Document& document, const Value& attributes) {
  double most = 0;
  for (const Value& accessor : attributes.children)
    most = std::max(most, at(document["accessors"], index_of(accessor))["count"].number);
  return most;
}

double cost_of_primitive(const Document& document, const Value& primitive) {
  const Value& attributes = primitive["attributes"];
  double vertices = count_in(document, attributes);
  for (const Value& target : primitive["targets"].children)
    vertices = std::max(vertices, count_in(document, target));
  // Meshes hold floats, at half the size of a key's numbers.
  const auto arrays =
      static_cast<double>(1 + attributes.children.size() + primitive["targets"].children.size());
  return (2 * vertices + kCostOfArray) * arrays + declared(document, primitive["indices"]);
}

double cost_of_meshes(const Document& document, bool with_instances) {
  std::vector<double> copies(document["meshes"].children.size());
  double cost = 0;
  for (const Value& node : document["nodes"].children) {
    const double instances = count_in(document, node["extensions"][kInstancing]["attributes"]);
    cost += kCostOfCurves * instances;
    if (!node["mesh"].is_null())
      copies[count_of(node["mesh"])] += with_instances ? std::max(instances, 1.0) : 1;
  }
  for (int mesh = 0; mesh < std::ssize(copies); ++mesh) {
    // One that no node has is still written.
    for (const Value& primitive : at(document["meshes"], mesh)["primitives"].children)
      cost += cost_of_primitive(document, primitive) * std::max(copies[mesh], 1.0);
  }
  for (const Value& skin : document["skins"].children)
    cost += declared(document, skin["inverseBindMatrices"]);
  return cost;
}

}  // namespace

bool instances_fit(const Document& document, const Rig& rig) {
  return cost_of_clips(document, rig) + cost_of_meshes(document, /*with_instances=*/true) <=
         static_cast<double>(document.allowance);
}

Result<void> check_sizes(const Document& document, const Rig& rig) {
  const double clips = cost_of_clips(document, rig);
  const double meshes = cost_of_meshes(document, /*with_instances=*/false);
  if (clips + meshes <= static_cast<double>(document.allowance)) return {};
  return failure(
      ErrorCode::kLimit,
      std::string(clips > meshes ? "its animations" : "its meshes and skins") + " declare " +
          std::to_string(static_cast<std::uint64_t>(std::min(std::max(clips, meshes), 1e18))) +
          " numbers; for a file of this size the limit is " + std::to_string(document.allowance));
}

}  // namespace tarsus::gltf
