#include "tarsus/anim/fit_mirror.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "anim/pose_layout.hpp"
#include "anim/symmetric_pose.hpp"
#include "tarsus/anim/bind_pose.hpp"
#include "tarsus/anim/model_space.hpp"

// Exporters often save a rig in mid-stride, and a capture's zero pose may be no pose at all. So
// each pose that may be symmetric gets a table, which is judged by what it does to real motion.
// If none will do, a table is found from the bones.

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
  for (const Pose& pose : neutral_poses(skeleton, skins)) {
    const Result<Mirror> table = upright_mirror(skeleton, pose);
    if (!table) continue;
    JudgedMirror judged = judge(skeleton, poses, *table);
    // A later one must be better by more than rounding.
    if (!best || judged.error + 1e-3F * size_of(rest, *table) < best->error)
      best = std::move(judged);
  }
  const Result<Mirror> by_name = Mirror::create(skeleton);
  if (by_name && !poses.empty() &&
      (!best || best->error > kMostMirrorError * size_of(rest, best->table))) {
    if (const std::optional<Mirror> table = detail::mirror_from_bones(skeleton, *by_name, poses)) {
      JudgedMirror judged = judge(skeleton, poses, *table);
      if (!best || judged.error < best->error) best = std::move(judged);
    }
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
