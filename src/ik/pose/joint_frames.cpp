#include "tarsus/ik/joint_frames.hpp"

#include <cmath>

namespace tarsus::detail {

bool is_above(const Skeleton& skeleton, int ancestor, int joint) noexcept {
  while (joint >= 0) {
    joint = parent_of(skeleton, joint);
    if (joint == ancestor) return true;
  }
  return false;
}

Mat4d matrix_in(const Pose& pose, int joint, int ancestor) noexcept {
  const std::span<const Joint> joints = pose.skeleton().joints();
  Mat4d matrix;
  for (; joint != ancestor && joint >= 0; joint = joints[joint].parent) {
    const Mat4d local = to_matrix(cast<double>(pose.get(joint)));
    const Mat3d linear = local.linear();
    matrix =
        Mat4d::from_columns(linear * matrix.column(0), linear * matrix.column(1),
                            linear * matrix.column(2), transform_point(local, matrix.column(3)));
  }
  return matrix;
}

Quatd orientation_of(const Mat4d& matrix) noexcept {
  const double volume = determinant(matrix.linear());
  if (!std::isnormal(volume)) return {};
  const double sign = volume < 0 ? -1 : 1;
  const Vec3d x = normalized(matrix.column(0)) * sign;
  const Vec3d z = normalized(cross(x, matrix.column(1) * sign));
  return Quatd::from_matrix(Mat3d::from_columns(x, cross(z, x), z));
}

void rotate_joint(Pose& pose, int joint, Quatd parent, Quatd delta) noexcept {
  Transform local = pose.get(joint);
  const Quatd in_parent = Quatd::from_parts(rotate(conjugate(parent), delta.xyz()), delta.w);
  local.rotation = cast<float>(normalized(in_parent * cast<double>(local.rotation)));
  pose.set(joint, local);
}

double angle_about(Vec3d axis, Vec3d from, Vec3d to) noexcept {
  const Vec3d a = cross(axis, from);
  const Vec3d b = cross(axis, to);
  const bool has_an_angle = dot(a, a) > 1e-14 * dot(from, from) && dot(b, b) > 1e-14 * dot(to, to);
  return has_an_angle ? atan2(dot(axis, cross(a, b)), dot(a, b)) : 0;
}

}  // namespace tarsus::detail
