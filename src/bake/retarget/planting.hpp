#pragma once

#include <array>
#include <span>
#include <vector>

#include "bake/locomotion/contacts.hpp"
#include "bake/retarget/puppet.hpp"

namespace tarsus::retargeting {

/// Follows the source's feet through a clip, and then keeps the rig's down whenever those were.
class Planter {
 public:
  /// All three must outlive it.
  Planter(const Body& source, const Body& rig, const Puppet& puppet);

  /// Call it for each frame in turn.
  void watch(std::span<const Mat4d> source_pose, const Gesture& gesture);
  void plant(std::span<const double> times, std::span<Gesture> gestures) const;

 private:
  /// For each side, the ankle and then the ball.
  using Traces = std::array<detail::FootTrace, 4>;

  /// The figure is taken to be carried along at `velocity`, in the source's scale.
  void plant_once(std::span<const double> times, const Traces& traces, Vec3d velocity,
                  std::span<Gesture> gestures) const;

  const Body& source_;
  const Body& rig_;
  const Puppet& puppet_;
  Traces traces_;
};

}  // namespace tarsus::retargeting
