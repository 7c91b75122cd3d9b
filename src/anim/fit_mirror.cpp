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
/// The cosine of half of 135 degrees.
constexpr float kTwisted = 0.38F;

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

/// The lowest joint that all the pairs hang from, or -1.
int fork_of(const Skeleton& skeleton, const Mirror& table) {
  const detail::SkeletonData& layout = detail::Access::data(skeleton);
  std::size_t first = layout.joints.size();
  std::size_t last = 0;
  for (std::size_t slot = 0; slot < layout.joints.size(); ++slot) {
    if (table.partner(layout.joint_of_slot[slot]) == layout.joint_of_slot[slot]) continue;
    first = std::min(first, slot);
    last = slot;
  }
  int fork = layout.joints[layout.joint_of_slot[first]].parent;
  while (fork >= 0 && layout.subtree_end[layout.slot_of_joint[fork]] <= last)
    fork = layout.joints[fork].parent;
  return fork;
}

/// The pose, with the table's plane turned and moved onto the one through the origin that has this
/// normal. Joints above the hips do not turn, so that they are their own images.
Pose faced_along(const Pose& pose, const Mirror& table, Vec3 normal) {
  const Skeleton& skeleton = pose.skeleton();
  const std::vector<Mat4> model = matrices_of(skeleton, pose);
  const int hips = fork_of(skeleton, table);
  const Vec3 from = dot(table.normal(), normal) < 0 ? -table.normal() : table.normal();
  const Quat turn =
      cast<float>(shortest_arc(cast<double>(from) * Vec3d{1, 0, 1}, cast<double>(normal)));
  Pose faced(pose);
  std::vector<bool> is_trunk(model.size());
  for (int joint = hips; joint >= 0; joint = skeleton.joints()[joint].parent)
    is_trunk[joint] = true;
  for (const int joint : detail::Access::data(skeleton).joint_of_slot) {
    const int parent = skeleton.joints()[joint].parent;
    if (hips < 0 ? parent >= 0 : !is_trunk[joint]) continue;
    Vec3 place = model[joint].column(3);
    place = hips < 0 ? rotate(turn, place - table.normal() * table.offset())
                     : place - normal * dot(place, normal);
    const Mat4 above = parent < 0 ? Mat4{} : joint_to_model_space(faced, parent);
    const Mat4 back = affine_inverse(above).value_or(Mat4{});
    Transform local = pose.get(joint);
    local.translation = transform_point(back, place);
    if (hips < 0 || joint == hips)
      local.rotation =
          decompose(back * to_matrix(Transform{{}, turn}) * above).rotation * local.rotation;
    faced.set(joint, local);
  }
  return faced;
}

Result<Mirror> upright_mirror(const Skeleton& skeleton, const Pose& pose,
                              std::optional<Vec3> wanted) {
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
  const std::vector<Mat4> model = matrices_of(skeleton, pose);
  // An upright plane keeps the mirrored feet on the floor.
  MirrorOptions options{.pairs = pairs_by_place(skeleton, model, *by_name),
                        .normal = Vec3{normal.x, 0, normal.z},
                        .symmetric_pose = &pose};
  if (!wanted || (std::abs(dot(normal, *wanted)) > 0.9999F &&
                  std::abs(by_name->offset()) <= kSamePlace * size_of(model, *by_name))) {
    return Mirror::create(skeleton, options);
  }
  const Pose faced = faced_along(pose, *by_name, *wanted);
  options.normal = wanted;
  options.symmetric_pose = &faced;
  return Mirror::create(skeleton, options);
}

/// A table, and the farthest that it puts a joint from the true reflection of its partner.
struct JudgedMirror {
  Mirror table;
  float error = 0;
  std::size_t joint = 0;
  /// Of the joint whose mirrored rotations are least like its own: the mean cosine of half the
  /// angle.
  float likeness = 1;
};

JudgedMirror judge(const Skeleton& skeleton, std::span<const Pose> poses, const Mirror& table) {
  JudgedMirror judged{table};
  Pose mirrored(skeleton);
  std::vector<float> likeness(skeleton.joint_count());
  for (const Pose& pose : poses) {
    mirror(table, pose, mirrored);
    const std::vector<Mat4> before = matrices_of(skeleton, pose);
    const std::vector<Mat4> after = matrices_of(skeleton, mirrored);
    for (std::size_t joint = 0; joint < after.size(); ++joint) {
      const std::size_t partner = table.partner(joint);
      likeness[joint] +=
          partner == joint ? 1
                           : std::abs(dot(pose.get(joint).rotation, mirrored.get(joint).rotation));
      const float error = length(after[joint].column(3) - image_of(before[partner], table));
      if (partner == joint || !(error > judged.error)) continue;
      judged.error = error;
      judged.joint = joint;
    }
  }
  if (!poses.empty())
    judged.likeness = std::ranges::min(likeness) / static_cast<float>(poses.size());
  return judged;
}

}  // namespace

Result<Mirror> fit_mirror(const Skeleton& skeleton, std::span<const Skin> skins,
                          std::span<const Pose> poses, std::optional<Vec3> normal) {
  const std::vector<Mat4> rest = matrices_of(skeleton, Pose(skeleton));
  std::optional<JudgedMirror> best;
  for (const Pose& pose : neutral_poses(skeleton, skins)) {
    const Result<Mirror> table = upright_mirror(skeleton, pose, normal);
    if (!table) continue;
    JudgedMirror judged = judge(skeleton, poses, *table);
    // A later one must be better by more than rounding.
    if (!best || judged.error + 1e-3F * size_of(rest, *table) < best->error)
      best = std::move(judged);
  }
  const Result<Mirror> by_name = Mirror::create(skeleton);
  const auto is_true = [&](const JudgedMirror& judged) {
    return judged.error <= kMostMirrorError * size_of(rest, judged.table);
  };
  // Limbs that lie along one axis at rest look symmetric however they are twisted. Their images are
  // then in the right places, but half a turn from the real thing, and do not blend with it.
  const bool is_twisted = best && skins.empty() && best->likeness < kTwisted;
  if (by_name && !poses.empty() && (!best || !is_true(*best) || is_twisted)) {
    if (const std::optional<Mirror> table =
            detail::mirror_from_bones(skeleton, *by_name, poses, normal)) {
      JudgedMirror judged = judge(skeleton, poses, *table);
      const bool is_better = best && is_true(*best)
                                 ? is_true(judged) && judged.likeness > best->likeness + kTwisted
                                 : !best || judged.error < best->error;
      if (is_better) best = std::move(judged);
    }
  }
  if (!best) return upright_mirror(skeleton, Pose(skeleton), normal);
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
