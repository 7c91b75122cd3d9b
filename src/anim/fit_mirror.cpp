#include "tarsus/anim/fit_mirror.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "anim/pose_layout.hpp"
#include "tarsus/anim/model_space.hpp"

// Exporters often save a rig in mid-stride, and a capture's zero pose may be no pose at all. So
// each pose that may be symmetric gets a table, which is judged by what it does to real motion.

namespace tarsus {
namespace {

// As fractions of the rig's size. The sides keep their own lengths, which differ by up to 0.054 in
// the CMU captures.
constexpr float kMostMirrorError = 0.08F;
constexpr float kSamePlace = 0.01F;

std::vector<Mat4> matrices_of(const Skeleton& skeleton, const Pose& pose) {
  std::vector<Mat4> model(skeleton.joint_count());
  to_model_space(skeleton, pose, model);
  return model;
}

Vec3 image_of(const Mat4& joint, const Mirror& table) {
  const Vec3 point = joint.column(3);
  return point + table.normal() * (2 * (table.offset() - dot(point, table.normal())));
}

/// The greatest distance from the first paired joint to another. Roots and props may lie far off.
float size_of(std::span<const Mat4> model, const Mirror& table) {
  std::optional<Vec3> first;
  float size = 0;
  for (std::size_t joint = 0; joint < model.size(); ++joint) {
    if (table.partner(joint) == joint) continue;
    if (!first) first = model[joint].column(3);
    size = std::max(size, length(model[joint].column(3) - *first));
  }
  return size;
}

/// Joints whose names say no side, but which face each other under parents that do.
std::vector<std::pair<std::string, std::string>> pairs_by_place(const Skeleton& skeleton,
                                                                std::span<const Mat4> model,
                                                                const Mirror& table) {
  const std::span<const Joint> joints = skeleton.joints();
  const float tolerance = kSamePlace * size_of(model, table);
  std::vector<std::size_t> partners(joints.size());
  std::vector<std::vector<std::size_t>> children(joints.size() + 1);
  for (std::size_t joint = 0; joint < joints.size(); ++joint) {
    partners[joint] = table.partner(joint);
    // A pair is given by its names.
    if (skeleton.find_joint(joints[joint].name) == joint)
      children[joints[joint].parent + 1].push_back(joint);
  }
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const std::size_t joint : detail::Access::data(skeleton).joint_of_slot) {
    const Vec3 image = image_of(model[joint], table);
    if (partners[joint] != joint || length(image - model[joint].column(3)) <= 2 * tolerance ||
        skeleton.find_joint(joints[joint].name) != joint)
      continue;
    const int parent = joints[joint].parent;
    for (const std::size_t other : children[parent < 0 ? 0 : partners[parent] + 1]) {
      if (partners[other] != other || length(image - model[other].column(3)) > tolerance) continue;
      std::swap(partners[joint], partners[other]);
      pairs.emplace_back(joints[joint].name, joints[other].name);
      break;
    }
  }
  return pairs;
}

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
  const std::vector<Mat4> model = matrices_of(skeleton, Pose(skeleton));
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

/// The likeliest first. Where the rest pose is the bind pose, it is the more exact of the two.
std::vector<Pose> poses_to_try(const Skeleton& skeleton, std::span<const Skin> skins) {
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
  if (std::ranges::all_of(skin->joints, is_at_rest)) return {rest, square};
  return {square, in_place, rest};
}

Result<Mirror> upright_mirror(const Skeleton& skeleton, const Pose& pose) {
  const Result<Mirror> by_name = Mirror::create(skeleton, {.symmetric_pose = &pose});
  if (!by_name) {
    return failure(ErrorCode::kBadInput,
                   "cannot mirror, since no joints named as left and right lie apart. Rename a "
                   "pair so, as LeftHand and RightHand");
  }
  const Vec3 normal = by_name->normal();
  if (std::abs(normal.y) > 0.5F) {
    return failure(ErrorCode::kBadInput,
                   "cannot mirror, since the rig's left side is above or below its right. Say "
                   "which axis is `up`");
  }
  // An upright plane keeps the mirrored feet on the floor.
  return Mirror::create(skeleton,
                        {.pairs = pairs_by_place(skeleton, matrices_of(skeleton, pose), *by_name),
                         .normal = Vec3{normal.x, 0, normal.z},
                         .symmetric_pose = &pose});
}

/// A table, and the farthest that it puts a joint from the true reflection of its partner.
struct JudgedMirror {
  Mirror table;
  float error = 0;
  std::size_t joint = 0;
};

JudgedMirror judge(const Skeleton& skeleton, std::span<const Pose> poses, const Mirror& table) {
  JudgedMirror judged{table};
  Pose mirrored(skeleton);
  for (const Pose& pose : poses) {
    mirror(table, pose, mirrored);
    const std::vector<Mat4> before = matrices_of(skeleton, pose);
    const std::vector<Mat4> after = matrices_of(skeleton, mirrored);
    for (std::size_t joint = 0; joint < after.size(); ++joint) {
      const std::size_t partner = table.partner(joint);
      const float error = length(after[joint].column(3) - image_of(before[partner], table));
      if (partner == joint || !(error > judged.error)) continue;
      judged.error = error;
      judged.joint = joint;
    }
  }
  return judged;
}

}  // namespace

Result<Mirror> fit_mirror(const Skeleton& skeleton, std::span<const Skin> skins,
                          std::span<const Pose> poses) {
  const std::vector<Mat4> rest = matrices_of(skeleton, Pose(skeleton));
  std::optional<JudgedMirror> best;
  for (const Pose& pose : poses_to_try(skeleton, skins)) {
    const Result<Mirror> table = upright_mirror(skeleton, pose);
    if (!table) continue;
    JudgedMirror judged = judge(skeleton, poses, *table);
    // A later one must be better by more than rounding.
    if (!best || judged.error + 1e-3F * size_of(rest, *table) < best->error)
      best = std::move(judged);
  }
  if (!best) return upright_mirror(skeleton, Pose(skeleton));
  const float size = size_of(rest, best->table);
  if (best->error <= kMostMirrorError * size) return best->table;
  // A whole number, since printing floats would add 30 KB to the browser's runtime.
  const int percent = static_cast<int>(std::min(999.0F, 100 * best->error / size));
  return failure(
      ErrorCode::kBadInput,
      "cannot mirror, since the two sides of the rest pose differ: '" +
          skeleton.joints()[best->joint].name + "' would be off by " + std::to_string(percent) +
          " % of the rig's size. First retarget the clips onto a rig that rests with both "
          "sides alike, or bind them to one as `rig`");
}

}  // namespace tarsus
