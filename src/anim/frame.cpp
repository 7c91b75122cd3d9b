// The public functions on poses: each checks its requirements and calls its kernel.

#include <cassert>
#include <cmath>

#include "anim/kernels.hpp"
#include "anim/pose_layout.hpp"
#include "tarsus/anim/blend.hpp"
#include "tarsus/anim/mirror.hpp"
#include "tarsus/anim/model_space.hpp"
#include "tarsus/anim/skin.hpp"

namespace tarsus {

using detail::Access;

namespace {

[[maybe_unused]] bool layer_fits(const BlendLayer& layer, const Pose& pose) {
  return layer.pose->joint_count() == pose.joint_count() &&
         (layer.joints == nullptr ||
          Access::blocks(*layer.joints).size() == Access::blocks(pose).size());
}

}  // namespace

void blend(const Pose& a, const Pose& b, float weight, Pose& out) noexcept {
  assert(a.joint_count() == b.joint_count() && a.joint_count() == out.joint_count());
  detail::kBlend(Access::blocks(a), Access::blocks(b).data(), weight, nullptr,
                 Access::blocks(out).data());
}

void blend(const Pose& a, const Pose& b, float weight, const JointWeights& joints,
           Pose& out) noexcept {
  assert(a.joint_count() == out.joint_count() && layer_fits({&b, weight, &joints}, out));
  detail::kBlend(Access::blocks(a), Access::blocks(b).data(), weight, Access::blocks(joints).data(),
                 Access::blocks(out).data());
}

void blend(std::span<const BlendLayer> layers, Pose& out) noexcept {
  for ([[maybe_unused]] const BlendLayer& layer : layers) {
    assert(!(layer.weight > 0) || layer_fits(layer, out));
  }
  while (!layers.empty() && !(layers.front().weight > 0)) layers = layers.subspan(1);
  if (layers.empty()) return out.reset();
  detail::kBlendLayers(layers, Access::data(out.skeleton()).rest.data(), Access::blocks(out));
}

void add(const BlendLayer& additive, Pose& pose) noexcept {
  if (!(std::abs(additive.weight) > 0)) return;
  assert(layer_fits(additive, pose));
  detail::kAddLayer(additive, Access::blocks(pose));
}

void difference(const Pose& pose, const Pose& base, Pose& out) noexcept {
  assert(pose.joint_count() == base.joint_count() && pose.joint_count() == out.joint_count());
  detail::kDifference(Access::blocks(pose), Access::blocks(base).data(),
                      Access::blocks(out).data());
}

void mirror(const Mirror& mirror, const Pose& in, Pose& out) noexcept {
  const detail::MirrorData& data = Access::data(mirror);
  assert(in.joint_count() == data.partners.size() && out.joint_count() == in.joint_count());
  detail::kMirror(data, Access::blocks(in).data(), Access::blocks(out).data());
}

void to_model_space(const Skeleton& skeleton, const Pose& pose, std::span<Mat4> model) noexcept {
  assert(pose.joint_count() == skeleton.joint_count() && model.size() == pose.joint_count());
  detail::kToModelSpace(Access::data(skeleton), Access::blocks(pose).data(), model.data());
}

void to_skinning_matrices(const Skin& skin, std::span<const Mat4> model,
                          std::span<Mat4> palette) noexcept {
  assert(palette.size() == skin.joints.size() && palette.size() == skin.inverse_binds.size());
  detail::kToPalette(skin.joints, skin.inverse_binds.data(), model.data(), palette.data());
}

void to_skinning_matrices(const Skin& skin, std::span<const Mat4> model,
                          std::span<Mat3x4> palette) noexcept {
  assert(palette.size() == skin.joints.size() && palette.size() == skin.inverse_binds.size());
  detail::kToPalette3x4(skin.joints, skin.inverse_binds.data(), model.data(), palette.data());
}

}  // namespace tarsus
