#include "tarsus/legs/shape.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "legs/collision/convex.hpp"
#include "tarsus/core/math.hpp"

namespace tarsus {
namespace {

constexpr int kCylinderSides = 16;
constexpr std::size_t kMostHullPoints = 64;
constexpr int kHullDirections = 400;
/// Of the hull's diagonal.
constexpr double kHullTolerance = 0.002;

/// The vertices that are farthest in many directions, which are even once the mesh is scaled to a
/// cube: otherwise nearly all would find the two ends of a long link.
std::vector<Vec3d> extreme_vertices(std::span<const Vec3d> vertices, Vec3d size) {
  std::vector<Vec3d> distinct(vertices.begin(), vertices.end());
  std::ranges::sort(distinct, {}, [](Vec3d p) { return std::tuple(p.x, p.y, p.z); });
  distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
  if (distinct.size() <= kHullDirections) return distinct;

  const double least = 1e-3 * length(size);
  const Vec3d stretch{1 / (size.x + least), 1 / (size.y + least), 1 / (size.z + least)};
  std::vector<Vec3d> extremes;
  for (int i = 0; i < kHullDirections; ++i) {
    // A Fibonacci lattice.
    const double z = 1 - (2 * i + 1.0) / kHullDirections;
    const double turn = i * kPi * (3 - std::sqrt(5.0));
    const double across = std::sqrt(1 - z * z);
    extremes.push_back(detail::farthest_along(
        distinct, Vec3d{across * cos(turn), across * sin(turn), z} * stretch));
  }
  return extremes;
}

}  // namespace

ConvexShape box_shape(Vec3d size) {
  ConvexShape box;
  for (const double x : {-0.5, 0.5}) {
    for (const double y : {-0.5, 0.5}) {
      for (const double z : {-0.5, 0.5}) box.points.push_back(Vec3d{x, y, z} * size);
    }
  }
  return box;
}

ConvexShape cylinder_shape(double radius, double length) {
  // Its edges stand as far outside the circle as its faces lie inside.
  const double outer = 2 * radius / (1 + cos(kPi / kCylinderSides));
  ConvexShape prism;
  for (int side = 0; side < kCylinderSides; ++side) {
    const double turn = 2 * kPi * side / kCylinderSides;
    for (const double z : {-length / 2, length / 2}) {
      prism.points.push_back({outer * cos(turn), outer * sin(turn), z});
    }
  }
  return prism;
}

// Greedily: the next point is the one that is farthest from the hull so far.
ConvexShape hull_shape(std::span<const Vec3d> vertices) {
  Vec3d size;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto [low, high] = std::ranges::minmax(vertices, {}, [&](Vec3d p) { return p[axis]; });
    size[axis] = high[axis] - low[axis];
  }
  const std::vector<Vec3d> candidates = extreme_vertices(vertices, size);
  ConvexShape hull{{candidates.front()}};
  // Distances only shrink as the hull grows, so an old one is measured again only when it leads.
  std::vector<double> distances(candidates.size(), std::numeric_limits<double>::infinity());
  std::vector<std::size_t> measured_at(candidates.size());
  for (;;) {
    const auto far =
        static_cast<std::size_t>(std::ranges::max_element(distances) - distances.begin());
    if (measured_at[far] != hull.points.size()) {
      measured_at[far] = hull.points.size();
      distances[far] = detail::hull_distance(hull.points, {}, {&candidates[far], 1}, {},
                                             std::numeric_limits<double>::infinity());
      continue;
    }
    hull.radius = distances[far];
    if (hull.radius <= kHullTolerance * length(size) || hull.points.size() == kMostHullPoints)
      break;
    hull.points.push_back(candidates[far]);
  }
  return hull;
}

ConvexShape transformed(const Transformd& frame, ConvexShape shape) {
  for (Vec3d& point : shape.points) point = transform_point(frame, point);
  return shape;
}

}  // namespace tarsus
