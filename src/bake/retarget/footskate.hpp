#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "bake/locomotion/steps.hpp"
#include "bake/retarget/body.hpp"
#include "bake/retarget/pose_transfer.hpp"
#include "tarsus/core/math.hpp"

namespace tarsus::retargeting {

/// A smooth curve that is nowhere below the values, and falls away from each within `seconds`.
[[nodiscard]] inline std::vector<double> smooth_cover(std::span<const double> times,
                                                      std::span<const double> values,
                                                      double seconds) {
  std::vector<double> cover(values.size());
  for (std::size_t i = 0, first = 0; i < values.size(); ++i) {
    while (times[first] < times[i] - seconds) ++first;
    for (std::size_t j = first; j < values.size() && times[j] <= times[i] + seconds; ++j) {
      const double nearness = 1 - detail::smoothstep(std::abs(times[j] - times[i]) / seconds);
      cover[i] = std::max(cover[i], values[j] * nearness);
    }
  }
  return cover;
}

/// One foot at one frame.
struct Footing {
  Vec3d ankle;
  Quatd foot;
  Quatd toe;
  /// Whether the source rests on each.
  bool ankle_down = false;
  bool ball_down = false;

  [[nodiscard]] bool is_down() const { return ankle_down || ball_down; }
};

/// Moves a foot so that whatever is down stays still, at its standing height, and nothing sinks.
/// The floor must not move under it.
void hold_foot(std::span<const double> times, const Sole& sole, double leg,
               std::span<Footing> track);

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
