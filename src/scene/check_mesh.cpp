#include "check_mesh.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <string>

#include "tarsus/anim/format.hpp"
#include "tarsus/anim/skinning.hpp"
#include "tarsus/core/messages.hpp"

namespace tarsus::detail {
namespace {

tl::unexpected<Error> bad_mesh(const std::string& cause) {
  return failure(ErrorCode::kBadInput, cause);
}

bool is_storable(double number) { return std::abs(number) <= std::numeric_limits<float>::max(); }
bool is_storable(Vec3 v) { return is_storable(v.x) && is_storable(v.y) && is_storable(v.z); }
bool is_storable(std::array<float, 2> uv) { return is_storable(uv[0]) && is_storable(uv[1]); }

/// Remembers the first fault among a mesh's arrays.
struct ArrayChecker {
  Result<void> result;

  template <class T>
  void require(const std::vector<T>& values, std::size_t count, const std::string& what) {
    if (!result) return;
    const auto bad = std::ranges::find_if(values, [](T value) { return !is_storable(value); });
    if (values.size() != count) {
      result = bad_mesh("it has " + std::to_string(values.size()) + " " + what + " where " +
                        std::to_string(count) + " are needed");
    } else if (bad != values.end()) {
      result = bad_mesh("element " + std::to_string(bad - values.begin()) + " of its " + what +
                        " is NaN, infinite or too large");
    }
  }

  template <class T>
  void allow(const std::vector<T>& values, std::size_t count, const std::string& what) {
    if (!values.empty()) require(values, count, what);
  }
};

Result<void> check_attributes(const SourceMesh& mesh) {
  const std::size_t count = mesh.positions.size();
  ArrayChecker arrays;
  arrays.require(mesh.positions, count, "positions");
  arrays.allow(mesh.normals, count, "normals");
  arrays.allow(mesh.tangents, count, "tangents");
  arrays.require(mesh.tangent_signs, mesh.tangents.size(), "tangent signs");
  arrays.allow(mesh.uvs, count, "texture coordinates");
  arrays.require(mesh.joints, count * mesh.influences, "joints");
  arrays.require(mesh.weights, count * mesh.influences, "weights");
  for (const VertexAttribute& attribute : mesh.appearance.attributes) {
    if (attribute.width < 1 || attribute.width > 4) return bad_mesh("an attribute has no width");
    arrays.require(attribute.values, count * attribute.width, attribute.name);
  }
  if (!arrays.result) return arrays.result;

  if (std::ranges::any_of(mesh.tangent_signs, [](float sign) { return std::abs(sign) != 1; })) {
    return bad_mesh("a tangent's sign is neither 1 nor -1");
  }
  if (mesh.indices.size() % 3 != 0) {
    return bad_mesh("its " + std::to_string(mesh.indices.size()) +
                    " indices are not whole triangles");
  }
  for (std::size_t i = 0; i < mesh.indices.size(); ++i) {
    if (mesh.indices[i] < count) continue;
    return bad_mesh("triangle " + std::to_string(i / 3) + " uses vertex " +
                    std::to_string(mesh.indices[i]) + " of " + std::to_string(count));
  }
  return {};
}

Result<void> check_rigid(const SourceMesh& mesh, const Scene& scene) {
  if (mesh.influences != 0) return bad_mesh("it has weights but no skin");
  if (mesh.joint < -1 || mesh.joint >= std::ssize(scene.joints)) {
    return bad_mesh("the rig has no joint " + std::to_string(mesh.joint));
  }
  if (std::ranges::all_of(mesh.joint_from_mesh.m, [](double v) { return is_storable(v); }))
    return {};
  return bad_mesh("its matrix is NaN, infinite or too large");
}

Result<void> check_influences(const SourceMesh& mesh, const Scene& scene) {
  if (mesh.skin < 0 || mesh.skin >= std::ssize(scene.skins)) {
    return bad_mesh("the scene has no skin " + std::to_string(mesh.skin));
  }
  if (mesh.influences == 0 || mesh.influences > kMaxInfluences) {
    return bad_mesh("it has " + std::to_string(mesh.influences) +
                    " influences for each vertex, and needs 1 to 8");
  }
  const std::size_t palette = scene.skins[mesh.skin].joints.size();
  for (std::size_t vertex = 0; vertex < mesh.positions.size(); ++vertex) {
    const std::size_t first = vertex * mesh.influences;
    bool are_positive = mesh.weights[first] > 0;
    float sum = 0;
    for (std::size_t i = first; i < first + mesh.influences; ++i) {
      if (mesh.joints[i] >= palette) {
        return bad_mesh("vertex " + std::to_string(vertex) + " follows joint " +
                        std::to_string(mesh.joints[i]) + " of a skin that has " +
                        std::to_string(palette));
      }
      are_positive = are_positive && mesh.weights[i] >= 0;
      sum += mesh.weights[i];
    }
    if (are_positive && std::abs(sum - 1) <= kWeightSumTolerance) continue;
    return bad_mesh(
        "the weights of vertex " + std::to_string(vertex) +
        (are_positive ? " add up to " + to_text(sum) : " start with 0, or are negative") +
        "; normalize_weights() mends that");
  }
  return {};
}

Result<void> check_target(const SourceMorphTarget& target, const SourceMesh& mesh) {
  if (!is_storable(target.rest_weight)) return bad_mesh("its weight is NaN or infinite");
  const std::size_t count = target.vertices.size();
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t vertex = target.vertices[i];
    if (vertex < mesh.positions.size() && (i == 0 || vertex > target.vertices[i - 1])) continue;
    return bad_mesh("its vertex " + std::to_string(vertex) +
                    " is out of order, or outside the mesh");
  }
  ArrayChecker arrays;
  arrays.require(target.positions, count, "positions");
  arrays.allow(target.normals, mesh.normals.empty() ? 0 : count, "normals");
  arrays.allow(target.tangents, mesh.tangents.empty() ? 0 : count, "tangents");
  return arrays.result;
}

}  // namespace

Result<void> check_mesh(const SourceMesh& mesh, const Scene& scene) {
  if (auto checked = check_attributes(mesh); !checked) return checked;
  for (const SourceMorphTarget& target : mesh.targets) {
    const Result<void> checked = check_target(target, mesh);
    if (!checked) return failure(checked.error().at("morph target '" + target.name + "'"));
  }
  return mesh.skin == -1 ? check_rigid(mesh, scene) : check_influences(mesh, scene);
}

}  // namespace tarsus::detail
