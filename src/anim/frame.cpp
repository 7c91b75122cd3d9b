// The public functions of the frame path: each checks its requirements and calls its kernel.

#include <cassert>

#include "anim/access.hpp"
#include "anim/kernels.hpp"
#include "anim/pose_layout.hpp"
#include "tarsus/anim/blend.hpp"
#include "tarsus/anim/model_space.hpp"
#include "tarsus/anim/sample.hpp"
#include "tarsus/anim/skin.hpp"

namespace tarsus {

using detail::Access;
using detail::kernels;

void sample(const Clip& clip, double time, Pose& out) noexcept {
  assert(out.joint_count() == Access::data(clip).skeleton->joints.size());
  kernels().sample(Access::data(clip), time, Access::blocks(out).data());
}

void sample(std::span<const SampleRequest> requests) noexcept {
  for ([[maybe_unused]] const SampleRequest& request : requests) {
    assert(request.out->joint_count() == Access::data(request.clip).skeleton->joints.size());
  }
  kernels().sample_crowd(requests);
}

void sample(const Clip& clip, double time, const JointMask& mask, Pose& out) noexcept {
  assert(out.joint_count() == Access::data(clip).skeleton->joints.size());
  assert(Access::blocks(mask).size() == Access::blocks(out).size());
  kernels().sample_masked(Access::data(clip), time, Access::blocks(mask).data(),
                          Access::blocks(out).data());
}

Transform sample_joint(const Clip& clip, double time, std::size_t joint) noexcept {
  const detail::ClipData& data = Access::data(clip);
  assert(joint < data.skeleton->joints.size());
  const std::size_t slot = data.skeleton->slot_of_joint[joint];
  detail::PoseBlock block;
  kernels().sample_block(data, time, slot / detail::kLanes, block);
  return detail::read_lane(block, slot % detail::kLanes);
}

void sample_tracks(const Clip& clip, double time, std::span<float> out) noexcept {
  assert(out.size() == clip.track_count());
  kernels().sample_tracks(Access::data(clip), time, out.data());
}

void blend(const Pose& a, const Pose& b, float weight, Pose& out) noexcept {
  assert(a.joint_count() == b.joint_count() && a.joint_count() == out.joint_count());
  kernels().blend(Access::blocks(a), Access::blocks(b).data(), weight, Access::blocks(out).data());
}

void to_model_space(const Skeleton& skeleton, const Pose& pose, std::span<Mat4> model) noexcept {
  assert(pose.joint_count() == skeleton.joint_count() && model.size() == pose.joint_count());
  kernels().to_model_space(Access::data(skeleton), Access::blocks(pose).data(), model.data());
}

void to_skinning_matrices(const Skin& skin, std::span<const Mat4> model,
                          std::span<Mat4> palette) noexcept {
  assert(palette.size() == skin.joints.size() && palette.size() == skin.inverse_binds.size());
  kernels().to_skinning_matrices(skin.joints, skin.inverse_binds.data(), model.data(),
                                 palette.data());
}

}  // namespace tarsus
