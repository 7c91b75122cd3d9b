#include "legs/collision/overlap.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

#include "legs/collision/convex.hpp"

// The expanding polytope algorithm (van den Bergen, 2001): a polytope within the Minkowski
// difference grows at the face that is nearest to the origin. This one need not start about the
// origin, and returns the shortest parting move that it has seen, which rounding cannot make wrong.

namespace tarsus::detail {
namespace {

constexpr std::size_t kMostPolytopeVertices = 32;
constexpr std::size_t kMostPolytopeFaces = 2 * kMostPolytopeVertices - 4;
/// Metres.
constexpr double kDepthPrecision = 1e-5;

class ExpandingPolytope {
 public:
  /// Seen from outside, its corners go anticlockwise.
  struct Face {
    std::array<std::uint8_t, 3> corners;
    Vec3d normal;
  };

  /// Requires that the fourth is above the first three, which go anticlockwise.
  explicit ExpandingPolytope(const std::array<Vec3d, 4>& corners) {
    std::ranges::copy(corners, vertices_.begin());
    add_face(0, 2, 1);
    add_face(0, 1, 3);
    add_face(1, 2, 3);
    add_face(2, 0, 3);
  }

  /// Negative if the origin is outside it.
  [[nodiscard]] double distance_of(const Face& face) const {
    return dot(face.normal, vertices_[face.corners[0]]);
  }

  [[nodiscard]] Face nearest_face() const {
    return std::ranges::min(std::span(faces_).first(face_count_), {},
                            [&](const Face& face) { return distance_of(face); });
  }

  /// Replaces the faces that see the vertex. Returns false if it is full, or has lost its shape.
  bool grow_to(Vec3d vertex) {
    if (vertex_count_ == vertices_.size()) return false;
    // For each vertex, a bit for each other to which a removed face had an edge.
    std::array<std::uint32_t, kMostPolytopeVertices> edges{};
    for (std::size_t i = face_count_; i-- > 0;) {
      const Face face = faces_[i];
      if (dot(face.normal, vertex) - distance_of(face) < kDepthPrecision / 8) continue;
      for (std::size_t k = 0; k < 3; ++k)
        edges[face.corners[k]] |= std::uint32_t{1} << face.corners[(k + 1) % 3];
      faces_[i] = faces_[--face_count_];
    }
    const auto has_edge = [&](int from, int to) { return ((edges[from] >> to) & 1U) != 0; };
    const std::uint8_t apex = vertex_count_++;
    vertices_[apex] = vertex;
    for (std::uint8_t from = 0; from < apex; ++from) {
      for (std::uint8_t to = 0; to < apex && edges[from] != 0; ++to) {
        if (has_edge(from, to) && !has_edge(to, from) && !add_face(from, to, apex)) return false;
      }
    }
    return face_count_ > 0;
  }

 private:
  bool add_face(std::uint8_t a, std::uint8_t b, std::uint8_t c) {
    const Vec3d normal = cross(vertices_[b] - vertices_[a], vertices_[c] - vertices_[a]);
    if (face_count_ == faces_.size() || !(length(normal) > 0)) return false;
    faces_[face_count_++] = {{a, b, c}, normal / length(normal)};
    return true;
  }

  std::array<Vec3d, kMostPolytopeVertices> vertices_;
  std::array<Face, kMostPolytopeFaces> faces_;
  std::uint8_t vertex_count_ = 4;
  std::size_t face_count_ = 0;
};

Vec3d placed_extreme(std::span<const Vec3d> points, const LinkFrame& frame, Vec3d direction) {
  return frame.axes * farthest_along(points, transposed(frame.axes) * direction) + frame.origin;
}

}  // namespace

double hull_overlap(std::span<const Vec3d> a, const LinkFrame& frame_a, std::span<const Vec3d> b,
                    const LinkFrame& frame_b, double enough) noexcept {
  double least = std::numeric_limits<double>::infinity();
  const auto extreme = [&](Vec3d unit) {
    const Vec3d vertex = placed_extreme(a, frame_a, unit) - placed_extreme(b, frame_b, -unit);
    least = std::min(least, std::max(dot(vertex, unit), 0.0));
    return vertex;
  };
  const double small = std::max(enough, kDepthPrecision);
  // The line or the plane of the corners so far may be a side of the difference.
  const auto farthest_from = [&](Vec3d corner, Vec3d unit) {
    const Vec3d ahead = extreme(unit);
    const Vec3d behind = extreme(-unit);
    return dot(ahead - corner, unit) > dot(corner - behind, unit) ? ahead : behind;
  };
  // A difference that is flat has no depth, and ends at one of these returns.
  std::array<Vec3d, 4> corners{extreme({1, 0, 0}), extreme({-1, 0, 0})};
  if (least <= small) return least;
  const Vec3d edge = corners[1] - corners[0];
  corners[2] = farthest_from(corners[0], normalized(Vec3d{-edge.y, edge.x, 0}));
  if (least <= small) return least;
  const Vec3d up = normalized(cross(edge, corners[2] - corners[0]));
  corners[3] = farthest_from(corners[0], up);
  if (least <= small) return least;
  if (dot(corners[3] - corners[0], up) < 0) std::swap(corners[0], corners[1]);

  ExpandingPolytope polytope(corners);
  for (;;) {
    const ExpandingPolytope::Face face = polytope.nearest_face();
    const Vec3d vertex = extreme(face.normal);
    if (least <= small || least - polytope.distance_of(face) < kDepthPrecision ||
        !polytope.grow_to(vertex)) {
      return least;
    }
  }
}

}  // namespace tarsus::detail
