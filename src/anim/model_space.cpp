#include "tarsus/anim/model_space.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <string>
#include <tuple>
#include <vector>

#include "anim/pose_layout.hpp"
#include "tarsus/anim/attachment.hpp"

// Model space a joint at a time, with the arithmetic of kernels/matrices.inc.

namespace tarsus {
namespace {

using detail::Access;
using detail::kLanes;

Mat4 matrix_of_child(const Mat4& parent, const Transform& local) {
  const auto [x, y, z, w] = local.rotation;
  const auto [x2, y2, z2] = local.rotation.xyz() * 2;
  const std::array<Vec3, 4> columns{
      Vec3{1 - (y * y2 + z * z2), x * y2 + w * z2, x * z2 - w * y2} * local.scale.x,
      Vec3{x * y2 - w * z2, 1 - (x * x2 + z * z2), y * z2 + w * x2} * local.scale.y,
      Vec3{x * z2 + w * y2, y * z2 - w * x2, 1 - (x * x2 + y * y2)} * local.scale.z,
      local.translation};
  Mat4 child;
  for (std::size_t col = 0; col < 4; ++col) {
    const Vec3 by = columns[col];
    for (std::size_t row = 0; row < 4; ++row) {
      const float sum = parent(row, 0) * by.x + parent(row, 1) * by.y + parent(row, 2) * by.z;
      child.m[4 * col + row] = col == 3 ? sum + parent(row, 3) : sum;
    }
  }
  return child;
}

/// A matrix does not say which axes a negative scale is on, so those of `before` are kept, and the
/// result still blends with animated poses.
std::optional<Transform> local_between(const Mat4& parent, const Mat4& child,
                                       const Transform& before) {
  const std::optional<Mat4d> back = affine_inverse(cast<double>(parent));
  if (!back) return std::nullopt;
  Transformd signs;
  for (std::size_t axis = 0; axis < 3; ++axis) signs.scale[axis] = before.scale[axis] < 0 ? -1 : 1;
  const Mat4d local = *back * cast<double>(child) * to_matrix(signs);
  if (!std::ranges::all_of(local.m, [](double v) { return std::abs(v) < 1e30; })) {
    return std::nullopt;
  }
  Transformd parts = decompose(local);
  parts.scale = parts.scale * signs.scale;
  return cast<float>(parts);
}

}  // namespace

Mat4 joint_to_model_space(const Pose& pose, std::size_t joint) noexcept {
  assert(joint < pose.joint_count());
  const detail::SkeletonData& skeleton = Access::data(pose.skeleton());
  const std::size_t goal = skeleton.slot_of_joint[joint];
  Mat4 matrix;
  // Enters each subtree that holds the joint, and steps over the others.
  for (std::size_t slot = 0; slot <= goal;) {
    if (skeleton.subtree_end[slot] <= goal) {
      slot = skeleton.subtree_end[slot];
      continue;
    }
    matrix = matrix_of_child(matrix,
                             detail::read_lane(Access::blocks(pose)[slot / kLanes], slot % kLanes));
    ++slot;
  }
  return matrix;
}

void place_joints(const JointMask& placed, std::span<Mat4> model, Pose& pose) noexcept {
  assert(model.size() == pose.joint_count());
  assert(Access::blocks(placed).size() == Access::blocks(pose).size());
  for (const detail::ModelStep& step : Access::data(pose.skeleton()).model_steps) {
    const Mat4 parent = step.parent < 0 ? Mat4{} : model[step.parent];
    const Transform before = pose.get(step.joint);
    if (placed.contains(step.joint)) {
      pose.set(step.joint, local_between(parent, model[step.joint], before).value_or(before));
    } else {
      model[step.joint] = matrix_of_child(parent, before);
    }
  }
}

Result<Attachment> Attachment::create(const Skeleton& skeleton, std::string_view joint,
                                      const Transform& offset) {
  const std::optional<std::size_t> index = skeleton.find_joint(joint);
  if (!index) {
    return failure(ErrorCode::kInvalidArgument,
                   "cannot attach to '" + std::string(joint) + "': the skeleton has no such joint");
  }
  const Mat4 rest = joint_to_model_space(Pose(skeleton), *index);
  Transform to_metres;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const float size = length(rest.column(axis));
    if (size > 1e-12F) to_metres.scale[axis] = 1 / size;
  }
  return Attachment{*index, to_matrix(to_metres) * to_matrix(offset)};
}

Result<Attachment> Attachment::grab(std::span<const Mat4> model, std::size_t joint,
                                    const Mat4& model_from_item) {
  const std::optional<Mat4d> joint_from_model = affine_inverse(cast<double>(model[joint]));
  if (!joint_from_model) {
    return failure(ErrorCode::kNoSolution,
                   "cannot attach to joint " + std::to_string(joint) + " while its scale is zero");
  }
  return Attachment{joint, cast<float>(*joint_from_model * cast<double>(model_from_item))};
}

Mat4 to_model_space(const Attachment& item, std::span<const Mat4> model) noexcept {
  return model[item.joint] * item.joint_from_item;
}

Mat4 to_model_space(const Attachment& item, const Pose& pose) noexcept {
  return joint_to_model_space(pose, item.joint) * item.joint_from_item;
}

void detail::order_model_steps(SkeletonData& data) {
  std::vector<int> depth(data.joints.size());
  data.model_steps.reserve(depth.size());
  for (const std::uint16_t joint : data.joint_of_slot) {
    const int parent = data.joints[joint].parent;
    depth[joint] = parent < 0 ? 0 : depth[parent] + 1;
    data.model_steps.push_back(
        {joint, static_cast<std::int16_t>(parent),
         static_cast<std::uint16_t>(row_in_page(data.slot_of_joint[joint]))});
  }
  std::ranges::sort(data.model_steps, {}, [&](const ModelStep& step) {
    const std::size_t slot = data.slot_of_joint[step.joint];
    return std::tuple(slot / kPageJoints, depth[step.joint], slot);
  });
}

}  // namespace tarsus
