#include "tarsus/scene/geometry.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tarsus/scene/evaluate.hpp"

namespace tarsus {

double detail::character_size(const Scene& scene) {
  const std::vector<Mat4d> rest = rest_matrices(scene);
  double size = 0;
  for (const SourceSkin& skin : scene.skins) {
    if (skin.joints.empty()) continue;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const auto coordinate = [&](int joint) { return rest[joint].column(3)[axis]; };
      const auto [low, high] = std::ranges::minmax(skin.joints, {}, coordinate);
      size = std::max(size, coordinate(high) - coordinate(low));
    }
  }
  return size;
}

void detail::add_capsule(Vec3d from, Vec3d to, double radius, SourceMesh& mesh) {
  constexpr std::uint32_t kSides = 12;
  constexpr std::uint32_t kRings = 8;
  const Vec3d along = from == to ? Vec3d{0, 0, 1} : normalized(to - from);
  const Vec3d across =
      normalized(cross(along, std::abs(along.x) < 0.5 ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0}));
  const auto first = static_cast<std::uint32_t>(mesh.positions.size());
  for (std::uint32_t ring = 0; ring < kRings; ++ring) {
    // Each half has its own equator.
    const bool is_far = ring >= kRings / 2;
    const auto [out, back] = sin_cos(kPi * (is_far ? ring - 1 : ring) / (kRings - 2));
    for (std::uint32_t side = 0; side < kSides; ++side) {
      const auto [sine, cosine] = sin_cos(2 * kPi * side / kSides);
      const Vec3d normal = (across * cosine + cross(along, across) * sine) * out - along * back;
      mesh.positions.push_back(cast<float>((is_far ? to : from) + normal * radius));
      mesh.normals.push_back(cast<float>(normal));
      if (ring == 0) continue;
      const std::uint32_t here = first + ring * kSides + side;
      const std::uint32_t next = first + ring * kSides + (side + 1) % kSides;
      if (ring > 1) mesh.indices.insert(mesh.indices.end(), {here - kSides, next - kSides, next});
      if (ring + 1 < kRings) mesh.indices.insert(mesh.indices.end(), {here - kSides, next, here});
    }
  }
}

void detail::add_box(Vec3d low, Vec3d high, SourceMesh& mesh) {
  for (std::size_t face = 0; face < 6; ++face) {
    const std::size_t axis = face / 2;
    const bool is_high = face % 2 == 1;
    // Swapping the two other axes turns the low face outwards too.
    const std::size_t u = (axis + (is_high ? 1 : 2)) % 3;
    const std::size_t v = 3 - axis - u;
    const auto first = static_cast<std::uint32_t>(mesh.positions.size());
    for (std::size_t corner = 0; corner < 4; ++corner) {
      Vec3d point = is_high ? high : low;
      point[u] = corner % 2 == 0 ? low[u] : high[u];
      point[v] = corner < 2 ? low[v] : high[v];
      mesh.positions.push_back(cast<float>(point));
      mesh.normals.emplace_back()[axis] = is_high ? 1 : -1;
    }
    for (const std::uint32_t corner : {0, 1, 3, 0, 3, 2}) mesh.indices.push_back(first + corner);
  }
}

void add_bone_shapes(Scene& scene) {
  constexpr double kThickness = 0.06;
  const std::vector<Mat4d> rest = rest_matrices(scene);
  std::vector<std::pair<std::size_t, Vec3d>> bones;
  for (std::size_t i = 0; i < rest.size(); ++i) {
    const SourceJoint& joint = scene.joints[i];
    if (joint.parent >= 0) bones.emplace_back(joint.parent, joint.rest.translation);
    if (joint.tip) bones.emplace_back(i, *joint.tip);
  }
  const auto metres_along = [&](std::size_t joint, Vec3d end) {
    return length(transform_point(rest[joint], end) - rest[joint].column(3));
  };
  double longest = 0;
  for (const auto& [joint, end] : bones) longest = std::max(longest, metres_along(joint, end));

  std::vector<SourceMesh> meshes(rest.size());
  for (const auto& [joint, end] : bones) {
    const double metres = metres_along(joint, end);
    if (!(metres > 1e-4 * longest)) continue;
    const double radius = std::min(kThickness * longest, metres / 5);
    detail::add_capsule({}, end, radius * length(end) / metres, meshes[joint]);
  }
  for (std::size_t joint = 0; joint < meshes.size(); ++joint) {
    SourceMesh& mesh = meshes[joint];
    if (mesh.positions.empty()) continue;
    mesh.name = scene.joints[joint].name;
    mesh.material = "bone";
    mesh.joint = static_cast<int>(joint);
    scene.meshes.push_back(std::move(mesh));
  }
}

void detail::move_vertices(SourceMesh& mesh, const Mat4d& matrix) {
  const Vec3d x = matrix.column(0);
  const Vec3d y = matrix.column(1);
  const Vec3d z = matrix.column(2);
  const Mat3d linear = Mat3d::from_columns(x, y, z);
  const double volume = determinant(linear);
  // The inverse transpose, which for a flat matrix keeps its direction at least.
  const double divisor = volume == 0 ? 1 : volume;
  const Mat3d of_normals =
      Mat3d::from_columns(cross(y, z) / divisor, cross(z, x) / divisor, cross(x, y) / divisor);
  const auto apply = [](const Mat3d& by, std::vector<Vec3>& vectors) {
    for (Vec3& vector : vectors) vector = cast<float>(by * cast<double>(vector));
  };

  for (Vec3& point : mesh.positions)
    point = cast<float>(transform_point(matrix, cast<double>(point)));
  apply(of_normals, mesh.normals);
  apply(linear, mesh.tangents);
  for (SourceMorphTarget& target : mesh.targets) {
    apply(linear, target.positions);
    apply(of_normals, target.normals);
    apply(linear, target.tangents);
  }
  if (volume >= 0) return;
  for (float& sign : mesh.tangent_signs) sign = -sign;
  for (std::size_t i = 0; i < mesh.indices.size(); i += 3) {
    std::swap(mesh.indices[i + 1], mesh.indices[i + 2]);
  }
}

}  // namespace tarsus
