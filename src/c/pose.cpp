#include <bit>

#include "c/arguments.hpp"
#include "c/handles.hpp"
#include "tarsus/anim/blend.hpp"
#include "tarsus/anim/model_space.hpp"
#include "tarsus/anim/sample.hpp"
#include "tarsus/play/playback.hpp"

namespace c = tarsus::c;

namespace {

bool check_mix(const tarsus_pose& a, const tarsus_pose& b, double weight, tarsus_error* error) {
  if (&a.archive.skeleton() != &b.archive.skeleton())
    return c::refuse("the two poses are of different archives", error);
  return c::check_finite("the weight", {&weight, 1}, error);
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

// NOLINTNEXTLINE(readability-non-const-parameter): it is written through the cast.
bool tarsus_pose_to_model_space(const tarsus_pose* pose, float* matrices, int32_t joint_count,
                                tarsus_error* error) {
  static_assert(alignof(tarsus::Mat4) == alignof(float));
  const std::size_t count = pose->pose.joint_count();
  if (!c::check_count("joint_count", joint_count, count, error)) return false;
  to_model_space(pose->pose.skeleton(), pose->pose,
                 {reinterpret_cast<tarsus::Mat4*>(matrices), count});
  return true;
}
