#pragma once

#include <span>

#include "tarsus/core/vec3.hpp"

// Static balance, seen from above: z plays no part. Neither function allocates.

namespace tarsus {

/// The fraction of a leg's span from the ground, within which a corner of its sole is on it.
inline constexpr double kSoleFlatness = 0.003;

/// Moves the corners of the contacts' convex hull to the front, anticlockwise, and returns them.
[[nodiscard]] std::span<Vec3d> support_polygon(std::span<Vec3d> contacts) noexcept;

/// How far inside the polygon the centre of mass is; outside it, minus the distance to it.
/// A point or a line has no inside, and no polygon at all gives minus infinity.
[[nodiscard]] double stability_margin(std::span<const Vec3d> polygon,
                                      Vec3d centre_of_mass) noexcept;

}  // namespace tarsus
