// Poses: sampling, blending and inverse kinematics.

#include <array>
#include <bit>
#include <cstddef>
#include <utility>

#include "c/arguments.hpp"
#include "c/handles.hpp"
#include "tarsus/anim/blend.hpp"
#include "tarsus/anim/model_space.hpp"
#include "tarsus/anim/pose_input.hpp"
#include "tarsus/anim/sample.hpp"
#include "tarsus/ik/aim.hpp"
#include "tarsus/ik/reach.hpp"
#include "tarsus/ik/two_bone.hpp"
#include "tarsus/play/playback.hpp"

namespace c = tarsus::c;

struct tarsus_reach {
  tarsus::Archive archive;
  tarsus::Reach reach;
};

namespace {

// The caller's array goes to the solver as it is.
static_assert(sizeof(tarsus_aim_joint) == sizeof(tarsus::AimJoint) &&
              offsetof(tarsus_aim_joint, joint) == offsetof(tarsus::AimJoint, joint) &&
              offsetof(tarsus_aim_joint, limit) == offsetof(tarsus::AimJoint, limit));

tarsus::Vec3 to_vec3(const float* xyz) { return {xyz[0], xyz[1], xyz[2]}; }

bool check_one_archive(const char* both, const tarsus::Archive& a, const tarsus::Archive& b,
                       tarsus_error* error) {
  return &a.skeleton() == &b.skeleton() ||
         c::refuse(std::string(both) + " are of different archives", error);
}

bool check_weight(float weight, tarsus_error* error) {
  return c::check_finite("the weight", std::array{weight}, error);
}

bool check_mix(const tarsus_pose& a, const tarsus_pose& b, float weight, tarsus_error* error) {
  return check_one_archive("the two poses", a.archive, b.archive, error) &&
         check_weight(weight, error);
}

bool check_joint(const tarsus::Skeleton& skeleton, int32_t joint, tarsus_error* error) {
  return c::checked_item_at("joint", skeleton.joints(), joint, error) != nullptr;
}

bool check_ancestor(const tarsus::Skeleton& skeleton, int32_t ancestor, int32_t joint,
                    tarsus_error* error) {
  if (!check_joint(skeleton, ancestor, error) || !check_joint(skeleton, joint, error)) return false;
  const std::span<const tarsus::Joint> joints = skeleton.joints();
  for (int above = joints[joint].parent; above >= 0; above = joints[above].parent) {
    if (above == ancestor) return true;
  }
  return c::refuse(
      "'" + joints[ancestor].name + "' is not an ancestor of '" + joints[joint].name + "'", error);
}

bool check_limb(const tarsus::Skeleton& skeleton, const tarsus_limb& limb, tarsus_error* error) {
  return check_ancestor(skeleton, limb.start, limb.middle, error) &&
         check_ancestor(skeleton, limb.middle, limb.end, error) &&
         c::check_finite("the hinge", limb.hinge, error);
}

tarsus::Limb to_limb(const tarsus_limb& limb) {
  return {limb.start, limb.middle, limb.end, to_vec3(limb.hinge)};
}

bool check_aim_joints(const tarsus::Skeleton& skeleton, const tarsus_aim_joint* joints,
                      int32_t count, tarsus_error* error) {
  if (!c::check_at_least("joint_count", count, 1, error) ||
      !check_joint(skeleton, joints[0].joint, error))
    return false;
  for (int32_t i = 0; i < count; ++i) {
    if (i > 0 && !check_ancestor(skeleton, joints[i - 1].joint, joints[i].joint, error))
      return false;
    if (!c::check_finite("each joint's weight and limit",
                         std::array{joints[i].weight, joints[i].limit}, error))
      return false;
  }
  return true;
}

// A struct that was only zeroed is the likely mistake.
bool check_direction(const char* name, std::span<const float, 3> xyz, tarsus_error* error) {
  return c::check_finite(name, xyz, error) &&
         (to_vec3(xyz.data()) != tarsus::Vec3{} ||
          c::refuse(std::string(name) + " must not be zero", error));
}

}  // namespace

tarsus_pose* tarsus_pose_create(const tarsus_archive* archive) {
  return new tarsus_pose{archive->archive, tarsus::Pose(archive->archive.skeleton())};
}

void tarsus_pose_destroy(tarsus_pose* pose) { delete pose; }

bool tarsus_pose_sample(tarsus_pose* pose, int32_t clip, double time, tarsus_error* error) {
  const tarsus::Clip* const found = c::checked_item_at("clip", pose->archive.clips(), clip, error);
  if (found != nullptr) sample(*found, time, pose->pose);
  return found != nullptr;
}

bool tarsus_pose_sample_in_place(tarsus_pose* pose, int32_t clip, double time,
                                 tarsus_error* error) {
  const tarsus::Clip* const found = c::checked_item_at("clip", pose->archive.clips(), clip, error);
  if (found != nullptr) sample_in_place(*found, time, pose->pose);
  return found != nullptr;
}

bool tarsus_pose_copy(tarsus_pose* pose, const tarsus_pose* other, tarsus_error* error) {
  if (!check_one_archive("the two poses", pose->archive, other->archive, error)) return false;
  pose->pose = other->pose;
  return true;
}

bool tarsus_pose_blend(tarsus_pose* pose, const tarsus_pose* other, float weight,
                       tarsus_error* error) {
  if (!check_mix(*pose, *other, weight, error)) return false;
  blend(pose->pose, other->pose, weight, pose->pose);
  return true;
}

bool tarsus_pose_add(tarsus_pose* pose, const tarsus_pose* additive, float weight,
                     tarsus_error* error) {
  if (!check_mix(*pose, *additive, weight, error)) return false;
  add({&additive->pose, weight}, pose->pose);
  return true;
}

bool tarsus_pose_to_locals(const tarsus_pose* pose, tarsus_transform* locals, int32_t joint_count,
                           tarsus_error* error) {
  if (!c::check_count("joint_count", joint_count, pose->pose.joint_count(), error)) return false;
  for (int32_t joint = 0; joint < joint_count; ++joint)
    locals[joint] = std::bit_cast<tarsus_transform>(pose->pose.get(joint));
  return true;
}

bool tarsus_pose_to_model_space(const tarsus_pose* pose, float* matrices, int32_t joint_count,
                                tarsus_error* error) {
  if (!c::check_count("joint_count", joint_count, pose->pose.joint_count(), error)) return false;
  to_model_space(pose->pose.skeleton(), pose->pose,
                 c::floats_as<tarsus::Mat4>(matrices, joint_count));
  return true;
}

bool tarsus_pose_from_locals(tarsus_pose* pose, const tarsus_transform* locals, int32_t joint_count,
                             tarsus_error* error) {
  return c::check_count("joint_count", joint_count, pose->pose.joint_count(), error) &&
         c::check(
             from_locals(c::floats_as<const tarsus::Transform>(locals, joint_count), pose->pose),
             error);
}

bool tarsus_pose_from_model_space(tarsus_pose* pose, const float* matrices, int32_t joint_count,
                                  tarsus_error* error) {
  return c::check_count("joint_count", joint_count, pose->pose.joint_count(), error) &&
         c::check(
             from_model_space(c::floats_as<const tarsus::Mat4>(matrices, joint_count), pose->pose),
             error);
}

bool tarsus_pose_hinge(const tarsus_pose* pose, const tarsus_limb* limb, float hinge[3],
                       tarsus_error* error) {
  if (!check_limb(pose->pose.skeleton(), *limb, error)) return false;
  const tarsus::Vec3 found = hinge_in(pose->pose, to_limb(*limb));
  for (std::size_t axis = 0; axis < 3; ++axis) hinge[axis] = found[axis];
  return true;
}

bool tarsus_pose_solve_two_bone(tarsus_pose* pose, const tarsus_limb* limb,
                                const tarsus_limb_goal* goal, float weight, float* miss,
                                tarsus_error* error) {
  if (!check_limb(pose->pose.skeleton(), *limb, error) || !check_weight(weight, error) ||
      !c::check_finite("the target", goal->target, error) ||
      (goal->has_pole && !c::check_finite("the pole", goal->pole, error)) ||
      !c::check_finite("the twist and the softness", std::array{goal->twist, goal->softness},
                       error))
    return false;
  const float left =
      solve_two_bone(to_limb(*limb),
                     {.target = to_vec3(goal->target),
                      .pole = goal->has_pole ? std::optional(to_vec3(goal->pole)) : std::nullopt,
                      .twist = goal->twist,
                      .softness = goal->softness,
                      .weight = weight},
                     pose->pose);
  if (miss != nullptr) *miss = left;
  return true;
}

bool tarsus_pose_solve_aim(tarsus_pose* pose, const tarsus_aim_joint* joints, int32_t joint_count,
                           const tarsus_aim_goal* goal, float weight, float* miss,
                           tarsus_error* error) {
  if (!check_aim_joints(pose->pose.skeleton(), joints, joint_count, error) ||
      !check_weight(weight, error) || !c::check_finite("the target", goal->target, error) ||
      !c::check_finite("the offset", goal->offset, error) ||
      !check_direction("forward", goal->forward, error) || !check_direction("up", goal->up, error))
    return false;
  const float left = tarsus::solve_aim(
      {reinterpret_cast<const tarsus::AimJoint*>(joints), static_cast<std::size_t>(joint_count)},
      {.target = to_vec3(goal->target),
       .forward = to_vec3(goal->forward),
       .offset = to_vec3(goal->offset),
       .up = to_vec3(goal->up),
       .weight = weight},
      pose->pose);
  if (miss != nullptr) *miss = left;
  return true;
}

tarsus_reach* tarsus_reach_create(const tarsus_archive* archive, int32_t start, int32_t tip,
                                  tarsus_error* error) {
  auto reach = tarsus::Reach::create(archive->archive.skeleton(), start, tip);
  return c::check(reach, error) ? new tarsus_reach{archive->archive, std::move(*reach)} : nullptr;
}

void tarsus_reach_destroy(tarsus_reach* reach) { delete reach; }

bool tarsus_reach_solve(tarsus_reach* reach, tarsus_pose* pose, const float target[3], float limit,
                        float weight, float* miss, tarsus_error* error) {
  if (!check_one_archive("the chain and the pose", reach->archive, pose->archive, error) ||
      !check_weight(weight, error) || !c::check_finite("the target", {target, 3}, error) ||
      !c::check_finite("the limit", std::array{limit}, error))
    return false;
  const float left =
      reach->reach.solve({.target = to_vec3(target), .limit = limit, .weight = weight}, pose->pose);
  if (miss != nullptr) *miss = left;
  return true;
}
