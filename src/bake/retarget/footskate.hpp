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
[[nodiscard]] inline std::vector<double> smooth_envelope(std::span<const double> times,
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
struct FootSample {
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
void lock_foot(std::span<const double> times, const Sole& sole, double leg,
               std::span<FootSample> track);

/// Follows the source's feet through a clip, and then keeps the rig's down whenever those were.
class FootskateCleanup {
 public:
  /// All three must outlive it.
  FootskateCleanup(const Body& source, const Body& rig, const PoseTransfer& transfer);

  /// Call it for each frame in turn.
  void record(std::span<const Mat4d> source_pose, const NeutralPose& neutral);
  void plant(std::span<const double> times, std::span<NeutralPose> neutrals) const;

 private:
  /// For each side, the ankle and then the ball.
  using Traces = std::array<detail::FootTrace, 4>;

  /// The character is taken to be carried along at `velocity`, in the source's scale.
  void plant_once(std::span<const double> times, const Traces& traces, Vec3d velocity,
                  std::span<NeutralPose> neutrals) const;

  const Body& source_;
  const Body& rig_;
  const PoseTransfer& transfer_;
  Traces traces_;
};

}  // namespace tarsus::retargeting
