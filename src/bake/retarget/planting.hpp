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
  const Body& source_;
  const Body& rig_;
  const Puppet& puppet_;
  /// For each side, the ankle and then the ball.
  std::array<detail::FootTrace, 4> traces_;
};

}  // namespace tarsus::retargeting
