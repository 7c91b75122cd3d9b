#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <numeric>
#include <string>

#include "anim/archive/reader.hpp"

namespace tarsus::detail {
namespace {

/// Empty after a fault. Requires that the reader is at a multiple of T's alignment.
template <class T>
std::span<const T> read_aligned(Reader& in, std::uint64_t count, const char* what) {
  const std::uint8_t* bytes = in.array<T>(count, what).bytes;
  if (!in.ok()) return {};
  return {reinterpret_cast<const T*>(bytes), static_cast<std::size_t>(count)};
}

/// `T` holds floats and nothing else.
template <class T>
std::span<const T> read_finite(Reader& in, std::uint64_t count, const char* what) {
  const auto floats = read_aligned<float>(in, count * (sizeof(T) / sizeof(float)), what);
  if (!std::ranges::all_of(floats, [](float value) { return std::isfinite(value); })) {
    in.fail("a number in " + std::string(what) + " is not finite");
  }
  return {reinterpret_cast<const T*>(floats.data()), floats.size_bytes() / sizeof(T)};
}

template <class Index>
bool are_below(std::span<const Index> indices, std::size_t limit) {
  return std::ranges::all_of(indices, [&](Index index) { return index < limit; });
}

/// Returns how many entries the mesh's palette has.
std::size_t read_binding(Reader& in, std::size_t joint_count, std::span<const Skin> skins,
                         MeshData& data) {
  data.skin = in.value<std::int32_t>("the mesh's skin");
  if (data.skin != -1) {
    const bool exists = data.skin >= 0 && data.skin < std::ssize(skins);
    return in.require(exists, "the mesh's skin does not come before it")
               ? skins[data.skin].joints.size()
               : 0;
  }
  const auto joint = in.value<std::int32_t>("the mesh's joint");
  in.require(joint >= -1 && joint < static_cast<int>(joint_count),
             "the mesh hangs on a joint that the skeleton lacks");
  const std::span<const Vec3> m = read_finite<Vec3>(in, 4, "the mesh's matrix");
  if (in.ok()) data.own_skin = {"", {joint}, {Mat4::from_columns(m[0], m[1], m[2], m[3])}};
  return 1;
}

void read_attributes(Reader& in, Mesh& mesh) {
  const auto count = in.value<std::uint32_t>("the vertex count");
  const auto has = in.value<std::uint32_t>("the mesh's attributes");
  in.require(has < (kIsDualQuaternion | kHasDualWeights), "the mesh has an unknown attribute");
  const auto count_if = [&](std::uint32_t bit) { return (has & bit) != 0 ? count : 0; };
  mesh.positions = read_finite<Vec3>(in, count, "the positions");
  mesh.normals = read_finite<Vec3>(in, count_if(kHasNormals), "the normals");
  mesh.tangents = read_finite<Vec3>(in, count_if(kHasTangents), "the tangents");
  mesh.tangent_signs = read_aligned<float>(in, count_if(kHasTangents), "the tangents' signs");
  in.require(
      std::ranges::all_of(mesh.tangent_signs, [](float sign) { return std::abs(sign) == 1; }),
      "a tangent's sign is neither 1 nor -1");
  mesh.uvs = read_finite<std::array<float, 2>>(in, count_if(kHasUvs), "the texture coordinates");
  if ((has & kIsDualQuaternion) != 0) mesh.skinning = Skinning::kDualQuaternion;
  if ((has & kHasDualWeights) != 0) mesh.skinning = Skinning::kBlended;
  mesh.dual_weights = read_aligned<float>(in, count_if(kHasDualWeights), "the dual weights");
  in.require(std::ranges::all_of(mesh.dual_weights, [](float w) { return w >= 0 && w <= 1; }),
             "a dual weight is not from 0 to 1");

  const std::uint64_t triangles = in.value<std::uint32_t>("the triangle count");
  mesh.indices = read_aligned<std::uint32_t>(in, 3 * triangles, "the triangles");
  in.require(are_below(mesh.indices, count), "a triangle uses a vertex that the mesh lacks");
}

MorphTarget read_target(Reader& in, const Mesh& mesh) {
  MorphTarget target;
  target.rest_weight = in.value<float>("a morph target's weight");
  in.require(std::isfinite(target.rest_weight), "a morph target's weight is not finite");
  const auto count = in.value<std::uint32_t>("a morph target's vertex count");
  const auto has = in.value<std::uint32_t>("a morph target's attributes");
  const std::uint32_t allowed =
      (mesh.normals.empty() ? 0 : kHasNormals) | (mesh.tangents.empty() ? 0 : kHasTangents);
  in.require((has & ~allowed) == 0, "a morph target has an attribute that its mesh lacks");
  target.vertices = read_aligned<std::uint32_t>(in, count, "a morph target's vertices");
  in.require(are_below(target.vertices, mesh.positions.size()) &&
                 std::ranges::adjacent_find(target.vertices, std::greater_equal()) ==
                     target.vertices.end(),
             "a morph target's vertices are out of order, or outside the mesh");
  const auto offsets = [&](bool present) {
    return read_finite<Vec3>(in, present ? count : 0, "a morph target's offsets");
  };
  target.positions = offsets(true);
  target.normals = offsets((has & kHasNormals) != 0);
  target.tangents = offsets((has & kHasTangents) != 0);
  return target;
}

bool are_normalized(std::span<const float> weights) {
  return weights[0] > 0 && std::ranges::all_of(weights, [](float weight) { return weight >= 0; }) &&
         std::abs(std::accumulate(weights.begin(), weights.end(), 0.0F) - 1) <= kWeightSumTolerance;
}

Influences read_influences(Reader& in, const MeshData& data, std::size_t palette_size) {
  const std::uint32_t each = in.value<std::uint32_t>("the count of influences");
  in.require(each <= kMaxInfluences && (each == 0) == (data.skin == -1),
             "a skinned mesh needs 1 to 8 influences, and a rigid one none");
  in.require(each > 0 || data.mesh.skinning == Skinning::kLinear,
             "a rigid mesh has no use for dual quaternions");
  const std::uint64_t count = std::uint64_t{each} * data.mesh.positions.size();
  const auto weights = read_aligned<float>(in, each > 1 ? count : 0, "the weights");
  for (std::size_t first = 0; first < weights.size() && in.ok(); first += each) {
    in.require(are_normalized(weights.subspan(first, each)),
               "a vertex's weights do not add up to 1");
  }
  const auto joints = read_aligned<std::uint16_t>(in, count, "the vertices' joints");
  in.require(are_below(joints, palette_size), "a vertex follows a joint that its skin lacks");
  return {each, joints, weights};
}

}  // namespace

Result<Skeleton> read_skeleton(const Section& section, Allocator* allocator) {
  Reader in(section);
  const auto count = in.value<std::uint16_t>("the joint count");
  std::vector<Joint> joints;
  while (joints.size() < count && in.ok()) {
    Joint& joint = joints.emplace_back();
    joint.name = in.text("a joint's name");
    joint.parent = in.value<std::int16_t>("a joint's parent");
    joint.rest = in.value<Transform>("a joint's rest pose");
  }
  if (auto read = in.finish(); !read) return failure(read.error());
  return Skeleton::create(joints, allocator).map_error([&](const Error& error) {
    return error.at(section.place());
  });
}

Result<Skin> read_skin(const Section& section, const Skeleton& skeleton) {
  Reader in(section);
  Skin skin;
  skin.name = in.text("the skin's name");
  const auto count = in.value<std::uint32_t>("the skin's joint count");
  while (skin.joints.size() < count && in.ok()) {
    const auto joint = in.value<std::uint16_t>("a skin's joint");
    in.require(joint < skeleton.joint_count(), "the skin uses a joint that the skeleton lacks");
    const auto [x, y, z, t] = in.value<std::array<Vec3, 4>>("an inverse bind matrix");
    const Mat4 matrix = Mat4::from_columns(x, y, z, t);
    in.require(std::ranges::all_of(matrix.m, [](float v) { return std::isfinite(v); }),
               "an inverse bind matrix is not finite");
    skin.joints.push_back(joint);
    skin.inverse_binds.push_back(matrix);
  }
  if (auto read = in.finish(); !read) return failure(read.error());
  return skin;
}

Result<MeshData> read_mesh(Section section, std::size_t joint_count, std::span<const Skin> skins,
                           Allocator* allocator) {
  MeshData data{.targets = Buffer<MorphTarget>(allocator),
                .aligned_copy = Buffer<std::uint32_t>(allocator)};
  const std::size_t size = section.payload.size();
  if (reinterpret_cast<std::uintptr_t>(section.payload.data()) % alignof(float) != 0) {
    data.aligned_copy = Buffer<std::uint32_t>(size / sizeof(std::uint32_t) + 1, allocator);
    std::memcpy(data.aligned_copy.data(), section.payload.data(), size);
    section.payload = std::as_bytes(std::span(data.aligned_copy)).first(size);
  }

  Reader in(section);
  const std::size_t palette_size = read_binding(in, joint_count, skins, data);
  read_attributes(in, data.mesh);
  const auto targets = in.value<std::uint32_t>("the count of morph targets");
  while (data.targets.size() < targets && in.ok()) {
    data.targets.push_back(read_target(in, data.mesh));
  }
  data.mesh.influences = read_influences(in, data, palette_size);
  data.mesh.name = in.text("the mesh's name");
  data.mesh.material = in.text("the material's name");
  for (MorphTarget& target : data.targets) target.name = in.text("a morph target's name");
  if (auto read = in.finish(); !read) return failure(read.error());
  data.mesh.targets = data.targets;
  return data;
}

}  // namespace tarsus::detail
