#pragma once

#include <span>

#include "tarsus/legs/collision.hpp"

namespace tarsus::detail {

/// The penetration depth of two convex hulls that overlap: the shortest move that parts them. It is
/// never too small. Once it is known to be at most `enough`, any bound up to that may be returned.
[[nodiscard]] double hull_overlap(std::span<const Vec3d> a, const LinkFrame& frame_a,
                                  std::span<const Vec3d> b, const LinkFrame& frame_b,
                                  double enough) noexcept;

}  // namespace tarsus::detail
