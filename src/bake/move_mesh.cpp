#include "move_mesh.hpp"

#include <utility>

namespace tarsus::detail {

void move_vertices(SourceMesh& mesh, const Mat4d& matrix) {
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

}  // namespace tarsus::detail
