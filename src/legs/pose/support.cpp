#include "tarsus/legs/support.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "legs/geometry.hpp"

// The support polygon, by gift wrapping, and the static stability margin (McGhee and Frank, 1968).
// The margin is the distance to the nearest edge in any direction, not only along the direction of
// travel.

namespace tarsus {
namespace {

using detail::without_z;

/// Whether `other` is clockwise of `best` or, being in line with it, farther.
bool wraps_wider(Vec3d best, Vec3d other) {
  const double winding = best.x * other.y - best.y * other.x;
  const double best_squared = best.x * best.x + best.y * best.y;
  const double other_squared = other.x * other.x + other.y * other.y;
  // Feet in a row are common, and rounding must not make a corner of the middle one.
  if (winding * winding <= detail::by_precision(1e-20, 1e-10) * best_squared * other_squared)
    return other_squared > best_squared;
  return winding < 0;
}

}  // namespace

std::span<Vec3d> support_polygon(std::span<Vec3d> contacts) noexcept {
  if (contacts.empty()) return contacts;
  // An oblique direction, so that the first corner is never in the middle of a row of feet.
  const auto lowest =
      std::ranges::min_element(contacts, {}, [](Vec3d p) { return p.x + 0.371 * p.y; });
  std::swap(contacts.front(), *lowest);
  std::size_t corners = 1;
  while (corners < contacts.size()) {
    const Vec3d from = contacts[corners - 1];
    std::size_t next = 0;
    for (std::size_t i = corners; i < contacts.size(); ++i) {
      if (wraps_wider(contacts[next] - from, contacts[i] - from)) next = i;
    }
    if (next == 0) break;
    std::swap(contacts[corners++], contacts[next]);
  }
  return contacts.first(corners);
}

double stability_margin(std::span<const Vec3d> polygon, Vec3d centre_of_mass) noexcept {
  double nearest_squared = std::numeric_limits<double>::infinity();
  bool inside = polygon.size() >= 3;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Vec3d edge = without_z(polygon[i + 1 == polygon.size() ? 0 : i + 1] - polygon[i]);
    const Vec3d to_centre = without_z(centre_of_mass - polygon[i]);
    const double squared = dot(edge, edge);
    const double along = squared > 0 ? std::clamp(dot(to_centre, edge) / squared, 0.0, 1.0) : 0;
    const Vec3d gap = to_centre - edge * along;
    nearest_squared = std::min(nearest_squared, dot(gap, gap));
    inside = inside && cross(edge, to_centre).z >= 0;
  }
  return inside ? std::sqrt(nearest_squared) : 0 - std::sqrt(nearest_squared);
}

}  // namespace tarsus
