#pragma once

#include <span>

#include "tarsus/anim/joint_weights.hpp"
#include "tarsus/anim/pose.hpp"

// Rotations mix by nlerp, the short way round. Nothing here allocates. All poses and weights of a
// call must fit each other, and the pose that is written may be any of those that are read.

namespace tarsus {

/// Mixes two poses: `a` at weight 0 and `b` at weight 1.
void blend(const Pose& a, const Pose& b, float weight, Pose& out) noexcept;

/// The same, with each joint's weight for `b` multiplied by its entry in `joints`.
void blend(const Pose& a, const Pose& b, float weight, const JointWeights& joints,
           Pose& out) noexcept;

/// One weighted input of a blend.
struct BlendLayer {
  /// Not read if the layer's weight leaves it out.
  const Pose* pose;
  float weight = 1;
  /// Multiplies `weight` joint by joint. Null is 1 for all.
  const JointWeights* joints = nullptr;
};

/// Where a joint's weights add up to less than this, the rest pose makes up the difference.
inline constexpr float kMinBlendWeight = 0.1F;

/// The weighted mean of any number of layers; the weights need not add up to 1. Layers whose weight
/// is not positive are left out, so with none `out` is its skeleton's rest pose.
void blend(std::span<const BlendLayer> layers, Pose& out) noexcept;

/// Puts an additive layer on top of `pose`: adds its translations, multiplies by its scales, and
/// rotates each joint about its own axes. A weight past 1 exaggerates. A negative one takes away
/// what the positive one adds, but for a scale of zero, which nothing undoes.
void add(const BlendLayer& additive, Pose& pose) noexcept;

/// The additive pose that turns `base` into `pose`. Where `base` has a scale of zero, which no
/// factor changes, its scale is 1.
void difference(const Pose& pose, const Pose& base, Pose& out) noexcept;

}  // namespace tarsus
