#include "legs/retarget/hull.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>
#include <utility>

#include "tarsus/core/math.hpp"

// Quickhull (Barber, Dobkin and Huhdanpaa, 1996), stopped once no point is far outside. The points
// are rounded to a fine grid, on which it is exact whether one is above a face.

namespace tarsus {
namespace onto {
namespace {

/// With no more vertices, trying each is as quick as following edges.
constexpr std::size_t kFewVertices = 16;

/// Few enough that a determinant fits in 64 bits.
constexpr double kGridSteps = 1 << 19;

using Edge = std::pair<std::uint32_t, std::uint32_t>;

class Quickhull {
 public:
  Quickhull(std::span<const Vec3d> given, double tolerance) : points_(given.begin(), given.end()) {
    const std::span<Vec3d> points = points_;
    double reach = 0;
    for (const Vec3d point : given) reach = std::max(reach, length(point - given[0]));
    for (Vec3d& point : points) {
      point = (point - given[0]) * (kGridSteps / reach);
      point = {std::round(point.x), std::round(point.y), std::round(point.z)};
    }
    const auto farthest = [&](auto distance) {
      return static_cast<std::uint32_t>(std::ranges::max_element(points, {}, distance) -
                                        points.begin());
    };
    const std::uint32_t a = farthest([&](Vec3d p) { return length(p - points[0]); });
    const std::uint32_t b = farthest([&](Vec3d p) { return length(p - points[a]); });
    const Vec3d line = points[b] - points[a];
    std::uint32_t c = farthest([&](Vec3d p) { return length(cross(p - points[a], line)); });
    const Vec3d up = normalized(cross(line, points[c] - points[a]));
    std::uint32_t d = farthest([&](Vec3d p) { return std::abs(dot(p - points[a], up)); });
    tolerance_ = std::max(tolerance * length(line), 1.0);
    if (std::abs(dot(points[d] - points[a], up)) <= 1) return;
    if (dot(points[d] - points[a], up) < 0) std::swap(c, d);
    faces_ = {face(a, c, b), face(a, b, d), face(b, c, d), face(c, a, d)};
    for (std::uint32_t i = 0; i < points.size(); ++i) file_point(i, 0);
    while (grow()) {
    }
  }

  /// In both directions, sorted. Empty if the points are flat.
  [[nodiscard]] std::vector<Edge> edges() const {
    std::vector<Edge> all;
    for (const Face& own : faces_) add_edges(own, all);
    std::ranges::sort(all);
    return all;
  }

 private:
  struct Face {
    std::array<std::uint32_t, 3> corners;
    Vec3d normal;
    double offset = 0;
    /// The points above it, the highest first.
    std::vector<std::uint32_t> outside;
    double highest = 0;
  };

  static void add_edges(const Face& own, std::vector<Edge>& edges) {
    for (std::size_t k = 0; k < 3; ++k)
      edges.emplace_back(own.corners[k], own.corners[(k + 1) % 3]);
  }

  [[nodiscard]] Face face(std::uint32_t a, std::uint32_t b, std::uint32_t c) const {
    const Vec3d normal = normalized(cross(points_[b] - points_[a], points_[c] - points_[a]));
    return {{a, b, c}, normal, dot(normal, points_[a])};
  }

  [[nodiscard]] bool sees(const Face& own, std::uint32_t point) const {
    if (dot(own.normal, points_[point]) - own.offset < -1) return false;
    const Vec3d corner = points_[own.corners[0]];
    const Vec3d normal = cross(points_[own.corners[1]] - corner, points_[own.corners[2]] - corner);
    std::int64_t volume = 0;
    for (std::size_t k = 0; k < 3; ++k) {
      volume += static_cast<std::int64_t>(normal[k]) *
                static_cast<std::int64_t>(points_[point][k] - corner[k]);
    }
    return volume > 0;
  }

  /// With the face, from `first` on, that it is highest above.
  void file_point(std::uint32_t point, std::size_t first) {
    Face* best = nullptr;
    double most = tolerance_;
    for (Face& own : std::span(faces_).subspan(first)) {
      if (const double height = dot(own.normal, points_[point]) - own.offset; height > most) {
        most = height;
        best = &own;
      }
    }
    if (best == nullptr) return;
    best->outside.push_back(point);
    if (most <= best->highest) return;
    best->highest = most;
    std::swap(best->outside.front(), best->outside.back());
  }

  bool grow() {
    const Face& highest = *std::ranges::max_element(faces_, {}, &Face::highest);
    if (highest.outside.empty()) return false;
    const std::uint32_t apex = highest.outside.front();
    std::vector<Edge> removed;
    std::vector<std::uint32_t> orphans;
    for (std::size_t i = faces_.size(); i-- > 0;) {
      if (!sees(faces_[i], apex)) continue;
      add_edges(faces_[i], removed);
      orphans.insert(orphans.end(), faces_[i].outside.begin(), faces_[i].outside.end());
      std::swap(faces_[i], faces_.back());
      faces_.pop_back();
    }
    const std::size_t first = faces_.size();
    for (const auto& [from, to] : removed) {
      if (std::ranges::count(removed, Edge{to, from}) == 0) faces_.push_back(face(from, to, apex));
    }
    for (const std::uint32_t point : orphans) file_point(point, first);
    return true;
  }

  std::vector<Vec3d> points_;
  double tolerance_ = 0;
  std::vector<Face> faces_;
};

}  // namespace

Hull::Hull(std::span<const Vec3d> points, double tolerance) {
  std::vector<Vec3d> distinct(points.begin(), points.end());
  std::ranges::sort(distinct, {}, [](Vec3d p) { return std::tuple(p.x, p.y, p.z); });
  distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
  const std::vector<Edge> edges =
      distinct.size() > kFewVertices ? Quickhull(distinct, tolerance).edges() : std::vector<Edge>{};
  if (edges.empty()) {
    vertices_ = std::move(distinct);
    return;
  }
  std::vector<std::uint32_t> places(distinct.size());
  for (std::uint32_t i = 0; i < edges.size(); ++i) {
    if (i > 0 && edges[i].first == edges[i - 1].first) continue;
    places[edges[i].first] = static_cast<std::uint32_t>(vertices_.size());
    vertices_.push_back(distinct[edges[i].first]);
    neighbours_begin_.push_back(i);
  }
  for (const Edge& edge : edges) neighbours_.push_back(places[edge.second]);
  neighbours_begin_.push_back(static_cast<std::uint32_t>(edges.size()));
}

std::uint32_t Hull::farthest_along(Vec3d direction, std::uint32_t near) const {
  std::uint32_t best = near;
  double most = dot(vertices_[near], direction);
  const auto consider = [&](std::uint32_t vertex) {
    if (const double along = dot(vertices_[vertex], direction); along > most) {
      most = along;
      best = vertex;
    }
  };
  const auto count = static_cast<std::uint32_t>(vertices_.size());
  if (neighbours_.empty()) {
    for (std::uint32_t i = 0; i < count; ++i) consider(i);
    return best;
  }
  // In the middle of a flat face that looks the other way, no neighbour is any farther.
  consider(0);
  consider(count - 1);
  for (std::uint32_t from = count; from != best;) {
    from = best;
    for (std::uint32_t i = neighbours_begin_[from]; i < neighbours_begin_[from + 1]; ++i)
      consider(neighbours_[i]);
  }
  return best;
}

}  // namespace onto

ConvexShape exact_hull_shape(std::span<const Vec3d> vertices) {
  const onto::Hull hull(vertices, 1.0 / 3000);
  return {{hull.vertices().begin(), hull.vertices().end()}};
}

ConvexShape exact_cylinder_shape(double radius, double length) {
  constexpr int kSides = 144;
  ConvexShape prism;
  for (int side = 0; side < kSides; ++side) {
    const auto [sine, cosine] = sin_cos(2 * kPi * side / kSides);
    for (const double z : {-length / 2, length / 2})
      prism.points.push_back({radius * cosine, radius * sine, z});
  }
  return prism;
}

ConvexShape exact_ellipsoid_shape(Vec3d half) {
  constexpr int kRings = 32;
  ConvexShape ball;
  for (int ring = 0; ring <= kRings; ++ring) {
    const double across = sin(kPi * ring / kRings);
    const int sides = 1 + static_cast<int>(2 * kRings * across);
    for (int side = 0; side < sides; ++side) {
      const auto [sine, cosine] = sin_cos(2 * kPi * side / sides);
      ball.points.push_back(Vec3d{across * cosine, across * sine, cos(kPi * ring / kRings)} * half);
    }
  }
  return ball;
}

}  // namespace tarsus
