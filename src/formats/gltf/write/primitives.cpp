#include "formats/gltf/write/steps.hpp"

#include <algorithm>
#include <cmath>

#include "formats/gltf/accessor.hpp"
#include "formats/gltf/read_steps.hpp"

namespace tarsus::gltf::out {
namespace {

constexpr std::size_t kSetSize = 4;

std::vector<float> flattened(std::span<const Vec3> vectors) {
  std::vector<float> values;
  values.reserve(3 * vectors.size());
  for (const Vec3 v : vectors) values.insert(values.end(), {v.x, v.y, v.z});
  return values;
}

/// glTF requires unit length, which quantised and degenerate vectors lack.
std::vector<float> directions(std::span<const Vec3> vectors, std::span<const float> signs = {}) {
  std::vector<float> values;
  for (std::size_t i = 0; i < vectors.size(); ++i) {
    const Vec3d given = cast<double>(vectors[i]);
    const double size = length(given);
    Vec3 v = vectors[i];
    if (std::abs(size - 1) > 1e-5) v = size > 0 ? cast<float>(given / size) : Vec3{0, 1, 0};
    values.insert(values.end(), {v.x, v.y, v.z});
    if (!signs.empty()) values.push_back(signs[i]);
  }
  return values;
}

Object write_attributes(const SourceMesh& mesh, Buffer& buffer) {
  Object attributes;
  const auto write = [&](const std::string& name, std::span<const float> values,
                         std::size_t width) {
    if (!values.empty()) attributes.index(name, buffer.add_floats(values, width, Use::kAttribute));
  };
  attributes.index("POSITION", buffer.add_floats(flattened(mesh.positions), 3, Use::kPositions));
  write("NORMAL", directions(mesh.normals), 3);
  write("TANGENT", directions(mesh.tangents, mesh.tangent_signs), 4);
  std::vector<float> uvs;
  for (const auto& [u, v] : mesh.uvs) uvs.insert(uvs.end(), {u, v});
  write("TEXCOORD_0", uvs, 2);
  for (const auto& [name, width, values] : mesh.appearance.attributes) write(name, values, width);
  if (mesh.skinning() != Skinning::kLinear) write(std::string(kDualWeights), mesh.dual_weights, 1);
  write_influences(mesh, buffer, attributes);
  return attributes;
}

Object write_target(const SourceMorphTarget& target, std::size_t count, Buffer& buffer) {
  Object attributes;
  const auto write = [&](const char* name, std::span<const Vec3> offsets) {
    attributes.index(name, buffer.add_offsets(count, target.vertices, flattened(offsets)));
  };
  write("POSITION", target.positions);
  if (!target.normals.empty()) write("NORMAL", target.normals);
  if (!target.tangents.empty()) write("TANGENT", target.tangents);
  return attributes;
}

}  // namespace

/// glTF allows a joint once in a vertex, and wants a sum of 1 to the last bit or two.
void write_influences(const SourceMesh& mesh, Buffer& buffer, Object& attributes) {
  const std::size_t count = mesh.positions.size();
  const std::size_t sets = (mesh.influences + kSetSize - 1) / kSetSize;
  std::vector<std::uint16_t> joints(sets * kSetSize * count);
  std::vector<float> weights(joints.size());
  for (std::size_t vertex = 0; vertex < count && sets > 0; ++vertex) {
    const auto given = std::span(mesh.joints).subspan(vertex * mesh.influences, mesh.influences);
    const auto vertex_weights =
        std::span(mesh.weights).subspan(vertex * mesh.influences, mesh.influences);
    double sum = 0;
    for (const float weight : vertex_weights) sum += weight;
    for (std::size_t i = 0; i < given.size(); ++i) {
      if (vertex_weights[i] == 0) continue;
      const std::size_t first = std::ranges::find(given, given[i]) - given.begin();
      const std::size_t slot = ((first / kSetSize) * count + vertex) * kSetSize + first % kSetSize;
      joints[slot] = given[i];
      weights[slot] += static_cast<float>(vertex_weights[i] / sum);
    }
  }
  for (std::size_t set = 0; set < sets; ++set) {
    const std::size_t size = kSetSize * count;
    attributes.index("JOINTS_" + std::to_string(set),
                     buffer.add_joints(std::span(joints).subspan(set * size, size)));
    attributes.index(
        "WEIGHTS_" + std::to_string(set),
        buffer.add_floats(std::span(weights).subspan(set * size, size), kSetSize, Use::kAttribute));
  }
}

Object write_primitive(const SourceMesh& mesh, std::size_t target_count, Buffer& buffer) {
  Object primitive;
  primitive.json("attributes", write_attributes(mesh, buffer).close());
  if (!mesh.indices.empty()) {
    primitive.index("indices", buffer.add_indices(mesh.indices));
  } else if (const MeshAppearance& look = mesh.appearance;
             look.mode != kTriangles && !look.corners.empty()) {
    primitive.index("mode", look.mode).index("indices", buffer.add_indices(look.corners));
  } else {
    primitive.index("mode", 0);
  }

  const SourceMorphTarget none;
  std::vector<Value> targets;
  for (std::size_t i = 0; i < target_count; ++i) {
    add(targets, write_target(i < mesh.targets.size() ? mesh.targets[i] : none,
                              mesh.positions.size(), buffer));
  }
  return primitive.json("targets", Value::array(targets));
}

}  // namespace tarsus::gltf::out
