#pragma once

#include <functional>
#include <span>
#include <vector>

#include "bake/locomotion/steps.hpp"
#include "bake/retarget/body.hpp"
#include "tarsus/bake/performance.hpp"

namespace tarsus::detail {

/// A point that a foot, a knee or a hand rests on.
struct RestingPoint {
  std::size_t leg = 0;
  double standing_height = 0;
  /// From every joint's matrix in model space.
  std::function<Vec3d(std::span<const Mat4d>)> find;
  /// Where this is false, it is not down even if it is low and still. May be empty.
  std::function<bool(std::span<const Mat4d>)> bears_weight;
};

/// A rig whose parts are known.
struct Performer {
  /// Without what only a clip can tell.
  ReadPerformance read;
  std::vector<RestingPoint> points;
  /// Of knees and hands, whose `leg` is as in Performance::supports.
  std::vector<RestingPoint> supports;
  /// From every joint's matrix in model space.
  std::function<PerformancePose(std::span<const Mat4d>)> pose;
};

/// The bodies have two legs and four.
[[nodiscard]] Result<Performer> biped_performer(const Scene& scene, const retargeting::Body& body);
[[nodiscard]] Performer quadruped_performer(const Scene& scene, const retargeting::Body& body);

/// At each of the frames, of which there are `rate` in a second, how far the ground under a
/// humanoid's feet is above the floor. Empty if it stays there, or if the character climbs or
/// flies.
[[nodiscard]] std::vector<double> floor_drift(std::span<const LegTrace> feet,
                                              const std::vector<bool>& is_grounded, double rate,
                                              double leg);

[[nodiscard]] inline Vec3d to_z_up(Vec3d v) { return {v.z, v.x, v.y}; }
[[nodiscard]] inline Quatd to_z_up(Quatd q) { return Quatd::from_parts(to_z_up(q.xyz()), q.w); }

/// The rotation that takes x along `x`, and y as near to `y` as can be.
[[nodiscard]] inline Quatd frame_along(Vec3d x, Vec3d y) {
  x = normalized(x);
  const Vec3d z = length(cross(x, y)) > 1e-9 ? normalized(cross(x, y)) : any_perpendicular(x);
  return Quatd::from_matrix(Mat3d::from_columns(x, cross(z, x), z));
}

}  // namespace tarsus::detail
