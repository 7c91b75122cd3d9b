#pragma once

#include <optional>

#include "tarsus/core/transform.hpp"
#include "vision/geometry.hpp"

namespace tarsus::detail::vision {

/// A target laid without stretching on a cone or a cylinder. Lengths are the target's pixels. The
/// origin is on the axis, y runs down it, and the target's `centre` is towards -z.
struct Cone {
  Point centre;
  /// At the centre.
  double radius = 0;
  /// The radius gained by a pixel down the surface. Never quite 0, so that it has an apex.
  double flare = 0;
  /// Half of the target's length down the middle.
  double reach = 0;

  [[nodiscard]] static Cone between(Point centre, double reach, double top_radius,
                                    double bottom_radius);

  /// A place by its radians round the axis, and its pixels down the surface.
  [[nodiscard]] Point polar(Point target) const;
  [[nodiscard]] Point from_polar(Point polar) const;
  [[nodiscard]] Vec3d point_at(Point polar) const;
  /// Outwards.
  [[nodiscard]] Vec3d normal_at(double angle) const;
  /// In polar terms, where a ray first meets it, unless that is at a glancing angle.
  [[nodiscard]] std::optional<Point> hit(Vec3d eye, Vec3d ray) const;
  /// From here to the space of a flat target that touches it at `target`.
  [[nodiscard]] Transformd plane_from_cone(Point target) const;

  [[nodiscard]] double upright() const { return std::sqrt(1 - flare * flare); }
};

}  // namespace tarsus::detail::vision
