#include "legs/collision/convex.hpp"

#include <algorithm>
#include <array>
#include <cmath>

// GJK (Gilbert, Johnson and Keerthi, 1988): the point of the Minkowski difference that is nearest
// to the origin, through ever nearer simplices. Their nearest points are found by trying every face
// that has the newest vertex, which is slower than Johnson's rules and is not misled by a flat one.

namespace tarsus::detail {
namespace {

constexpr int kMostIterations = 64;
/// Of the distance; and of an area or a volume, against the edges' lengths.
constexpr double kPrecision = 1e-6;
constexpr double kFlat = by_precision(1e-14, 1e-9);

struct Simplex {
  /// The newest first.
  std::array<Vec3d, 4> vertices;
  std::size_t size = 0;
  Vec3d nearest;
};

/// Sets `nearest` to the origin's projection, and returns whether that lies within the face.
bool project_origin(Simplex& face) {
  const Vec3d a = face.vertices[0];
  const Vec3d u = face.vertices[1] - a;
  if (face.size == 2) {
    const double along = -dot(a, u);
    if (!(along > 0 && along < dot(u, u))) return false;
    face.nearest = a + u * (along / dot(u, u));
    return true;
  }
  const Vec3d v = face.vertices[2] - a;
  const Vec3d normal = cross(u, v);
  const double area = dot(normal, normal);
  if (face.size == 3) {
    const double s = dot(cross(v, a), normal);
    const double t = dot(cross(a, u), normal);
    if (!(area > kFlat * dot(u, u) * dot(v, v) && s >= 0 && t >= 0 && s + t <= area)) return false;
    face.nearest = normal * (dot(a, normal) / area);
    return true;
  }
  const Vec3d w = face.vertices[3] - a;
  const double volume = dot(normal, w);
  if (!(volume * volume > kFlat * area * dot(w, w))) return false;
  const Vec3d weights = Vec3d{dot(a, cross(v, w)), dot(a, cross(w, u)), dot(a, normal)} / -volume;
  face.nearest = {};
  return std::min({weights.x, weights.y, weights.z, 1 - weights.x - weights.y - weights.z}) >= 0;
}

Simplex nearest_face(const Simplex& old, Vec3d newest) {
  Simplex best{{newest}, 1, newest};
  for (unsigned subset = 1; subset < 1U << old.size; ++subset) {
    Simplex face{{newest}, 1};
    for (std::size_t i = 0; i < old.size; ++i) {
      if (((subset >> i) & 1U) != 0) face.vertices[face.size++] = old.vertices[i];
    }
    if (project_origin(face) && dot(face.nearest, face.nearest) < dot(best.nearest, best.nearest)) {
      best = face;
    }
  }
  return best;
}

Vec3d support(std::span<const Vec3d> points, const LinkFrame& frame, Vec3d direction) {
  return frame.axes * farthest_along(points, transposed(frame.axes) * direction) + frame.origin;
}

}  // namespace

double hull_distance(std::span<const Vec3d> a, const LinkFrame& frame_a, std::span<const Vec3d> b,
                     const LinkFrame& frame_b, double enough) noexcept {
  const Vec3d start = frame_a.axes * a[0] + frame_a.origin - (frame_b.axes * b[0] + frame_b.origin);
  Simplex simplex{{start}, 1, start};
  for (int i = 0; i < kMostIterations; ++i) {
    const Vec3d nearest = simplex.nearest;
    const double squared = dot(nearest, nearest);
    if (squared < by_precision(1e-24, 1e-14)) return 0;
    const Vec3d vertex = support(a, frame_a, -nearest) - support(b, frame_b, nearest);
    // No point is beyond the plane through the vertex, so its distance is a lower bound.
    const double along = dot(vertex, nearest);
    if (along > 0 && (enough <= 0 || along * along >= enough * enough * squared)) {
      return std::max(along / std::sqrt(squared), enough);
    }
    if (squared - along <= kPrecision * squared) break;
    const Simplex next = nearest_face(simplex, vertex);
    if (dot(next.nearest, next.nearest) >= squared) break;
    simplex = next;
  }
  return length(simplex.nearest);
}

}  // namespace tarsus::detail
