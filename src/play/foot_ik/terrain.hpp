#pragma once

#include <optional>
#include <span>

#include "tarsus/play/foot_planting.hpp"

// The ground as a foot sees it: single probes, and the steps along the line of a swing.

namespace tarsus::detail {

[[nodiscard]] constexpr Vec3d level_part(Vec3d v) noexcept { return {v.x, 0, v.z}; }

[[nodiscard]] inline Vec3d limited(Vec3d v, double most) noexcept {
  return dot(v, v) > most * most ? v * (most / length(v)) : v;
}

struct Surface {
  double height = 0;
  /// Its rise along x and z.
  Vec3d slope;
};

struct Terrain {
  GroundQuery query;
  double root_height = 0;
  /// Of a leg.
  double size = 0;

  /// Nothing for a hole or a wall: ground that is too far from the height of `point`.
  [[nodiscard]] std::optional<Surface> find(Vec3d point) const;
  /// The same, with a level floor at the point in their place.
  [[nodiscard]] Surface probe(Vec3d point) const { return find(point).value_or(Surface{point.y}); }
};

/// Finds the edges from a little behind `start` to `length` ahead of it, in at most 32 probes and 6
/// more for each edge.
[[nodiscard]] GroundProfile scan_ground(const Terrain& terrain, Vec3d start, Vec3d direction,
                                        double length);

[[nodiscard]] inline double along(const GroundProfile& profile, Vec3d point) noexcept {
  return dot(point - profile.origin, profile.direction);
}

/// A foot along a profile, in metres from its ball.
struct FootSpan {
  /// What must be clear of a riser.
  double back = 0;
  double front = 0;
  /// What should be over the tread.
  double borne_back = 0;
  double borne_front = 0;
};

struct TreadFit {
  /// Along the profile: where the ball goes, and a point of the tread under the foot.
  double ball = 0;
  double support = 0;
  /// Roughly the tread's.
  double height = 0;
};

/// The nearest place to `wanted` on the tread that a foot at `chosen` would stand on.
[[nodiscard]] TreadFit fit_to_tread(const GroundProfile& profile, const FootSpan& foot,
                                    double wanted, double chosen) noexcept;

/// How high a point must be to pass over the treads between two places of the profile, if it climbs
/// to each and comes down from it at this slope.
[[nodiscard]] double height_to_clear(const GroundProfile& profile, double from, double to,
                                     double at, double slope) noexcept;

/// The depth of the last tread of a flight of stairs that begins before `end`, or 0.
[[nodiscard]] double tread_depth(const GroundProfile& profile, double end, double size) noexcept;

}  // namespace tarsus::detail
