#include "tarsus/anim/bind_pose.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "anim/pose_layout.hpp"
#include "tarsus/anim/model_space.hpp"

namespace tarsus {
namespace {

/// The pose in which a skin was bound, with its meshes' space where `model_from_mesh` puts it.
Pose bind_pose_of(const Skeleton& skeleton, const Skin& skin, const Mat4& model_from_mesh) {
  std::vector<std::optional<Mat4d>> bound(skeleton.joint_count());
  for (std::size_t i = 0; i < skin.joints.size(); ++i) {
    if (skin.joints[i] >= 0)
      bound[skin.joints[i]] = affine_inverse(cast<double>(skin.inverse_binds[i]));
  }
  Pose pose(skeleton);
  std::vector<Mat4d> model(bound.size());
  for (const std::size_t joint : detail::Access::data(skeleton).joint_of_slot) {
    const int parent = skeleton.joints()[joint].parent;
    const Mat4d above = parent < 0 ? Mat4d{} : model[parent];
    const std::optional<Mat4d> back = affine_inverse(above);
    if (const std::optional<Mat4d>& own = bound[joint]; own && back)
      pose.set(joint, cast<float>(decompose(*back * cast<double>(model_from_mesh) * *own)));
    model[joint] = above * to_matrix(cast<double>(pose.get(joint)));
  }
  return pose;
}

/// How far a skin's joints lie from its first, at rest.
float extent_of(const Skeleton& skeleton, const Skin& skin) {
  std::vector<Mat4> model(skeleton.joint_count());
  to_model_space(skeleton, Pose(skeleton), model);
  std::optional<Vec3> first;
  float extent = 0;
  for (const int joint : skin.joints) {
    if (joint < 0) continue;
    if (!first) first = model[joint].column(3);
    extent = std::max(extent, length(model[joint].column(3) - *first));
  }
  return extent;
}

/// From a mesh's space to model space, as the hips show it, less their own pose: hips that rest
/// askew or to one side would turn or shift the plane, and with it the way that a walk goes.
Mat4 squared(const Mat4& hips, const Mat4& inverse_bind, float extent) {
  const Mat4 shown = hips * inverse_bind;
  const auto along_an_axis = [&](std::size_t column) {
    const Vec3 v = shown.column(column);
    std::size_t axis = std::abs(v.y) > std::abs(v.x) ? 1 : 0;
    if (std::abs(v.z) > std::abs(v[axis])) axis = 2;
    Vec3 along;
    along[axis] = std::copysign(length(v), v[axis]);
    return along;
  };
  const Mat4 turn = Mat4::from_columns(along_an_axis(0), along_an_axis(1), along_an_axis(2), {});
  if (determinant(turn.linear()) == 0) return shown;
  const Vec3 shift =
      hips.column(3) - (turn * affine_inverse(inverse_bind).value_or(Mat4{})).column(3);
  return Mat4::from_columns(turn.column(0), turn.column(1), turn.column(2),
                            length(shift) < extent / 2 ? Vec3{} : shift);
}

bool is_along_axes(const Mat4& matrix) {
  return std::ranges::all_of(std::array{0, 1, 2}, [&](int column) {
    const Vec3 v = normalized(matrix.column(column));
    return std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)}) > 1 - 1e-6F;
  });
}

}  // namespace

std::vector<Pose> neutral_poses(const Skeleton& skeleton, std::span<const Skin> skins) {
  const Pose rest(skeleton);
  const auto skin =
      std::ranges::max_element(skins, {}, [](const Skin& each) { return each.joints.size(); });
  if (skin == skins.end()) return {rest};
  const auto first = std::ranges::find_if(skin->joints, [](int joint) { return joint >= 0; });
  if (first == skin->joints.end()) return {rest};
  const Mat4& inverse_bind = skin->inverse_binds[first - skin->joints.begin()];
  const Mat4 hips = joint_to_model_space(rest, *first);
  const Pose in_place = bind_pose_of(skeleton, *skin, hips * inverse_bind);
  const auto is_at_rest = [&](int joint) {
    return joint < 0 ||
           std::abs(dot(in_place.get(joint).rotation, rest.get(joint).rotation)) > 1 - 1e-6F;
  };
  const Pose square =
      bind_pose_of(skeleton, *skin, squared(hips, inverse_bind, extent_of(skeleton, *skin)));
  if (!std::ranges::all_of(skin->joints, is_at_rest)) return {square, in_place, rest};
  // Hips may rest askew, but what they hang from turns the clips too.
  const int above = skeleton.joints()[*first].parent;
  const bool only_hips_are_askew = !is_along_axes(hips * inverse_bind) &&
                                   (above < 0 || is_along_axes(joint_to_model_space(rest, above)));
  if (only_hips_are_askew) return {square, rest};
  return {rest, square};
}

}  // namespace tarsus
