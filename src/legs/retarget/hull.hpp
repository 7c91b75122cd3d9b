#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tarsus/legs/hull.hpp"

namespace tarsus::onto {

/// A convex hull with its edges, along which its farthest vertex in any direction is soon found.
class Hull {
 public:
  /// Leaves out the points that stand out by less than `tolerance` times the diagonal.
  explicit Hull(std::span<const Vec3d> points, double tolerance = 0);

  [[nodiscard]] std::span<const Vec3d> vertices() const { return vertices_; }
  /// The search begins at the vertex `near`.
  [[nodiscard]] std::uint32_t farthest_along(Vec3d direction, std::uint32_t near = 0) const;

 private:
  std::vector<Vec3d> vertices_;
  /// Each vertex's neighbours, one after another. Empty if the hull is small or flat.
  std::vector<std::uint32_t> neighbours_;
  std::vector<std::uint32_t> neighbours_begin_;
};

}  // namespace tarsus::onto
