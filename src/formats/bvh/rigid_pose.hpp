#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "tarsus/scene/scene.hpp"

namespace tarsus::bvh {

/// Poses of a scene without any scale, which few readers of BVH know. Each joint is where it was
/// in model space, and turned as it was.
class RigidPoser {
 public:
  /// Both must outlive this. Without a clip, every time gives the rest pose.
  /// `zero_is_rest` is as in BvhOptions.
  RigidPoser(const Scene& scene, const SourceClip* clip, bool zero_is_rest);

  /// Each joint's transform relative to its parent. Valid until the next call.
  std::span<const Transformd> at(double time);

  /// The same without the rotations, which are slow to find and are left as they were.
  std::span<const Transformd> translations_at(double time);

  /// Where a joint's tip is in its frame in the file, in the last pose. Requires that it has one.
  [[nodiscard]] Vec3d tip_of(std::size_t joint) const;

 private:
  void take_out_scales();
  void turn_axes();

  const Scene* scene_;
  const SourceClip* clip_;
  std::vector<std::size_t> order_;
  std::vector<Transformd> locals_;
  /// From each joint's own frame to its unscaled one; empty if nothing is scaled.
  std::vector<Mat3d> stretches_;
  /// From there to its frame in the file; empty if that is the same.
  std::vector<Quatd> turns_;
};

}  // namespace tarsus::bvh
