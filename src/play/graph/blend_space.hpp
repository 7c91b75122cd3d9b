#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace tarsus::detail {

inline constexpr std::size_t kMaxBlendPoints = 32;

/// The points that take part in a blend, with weights that add up to 1.
template <std::size_t Most>
struct Weights {
  struct Entry {
    std::size_t point;
    double weight;
  };

  [[nodiscard]] const Entry* begin() const noexcept { return items.data(); }
  [[nodiscard]] const Entry* end() const noexcept { return items.data() + count; }

  [[nodiscard]] double weight_of(std::size_t point) const noexcept {
    for (const Entry& entry : *this) {
      if (entry.point == point) return entry.weight;
    }
    return 0;
  }

  /// Only the first `count` are set: clearing the others would cost a crowd more than its blends.
  std::array<Entry, Most> items;
  std::size_t count = 0;
};

/// In order of index.
using PointWeights = Weights<3>;

/// Points of a plane, joined into triangles. Weights are barycentric, so that a blend of clips that
/// lie at their velocities has the velocity asked for. Points in a row make a 1D space.
class BlendSpace {
 public:
  using Point = std::array<double, 2>;

  BlendSpace() = default;
  /// Requires at most kMaxBlendPoints, all different. If they are velocities, `slowest` is the
  /// speed of the slowest that moves, and two that go against each other are joined only at need.
  explicit BlendSpace(std::span<const Point> points, double slowest = 0);

  /// Outside the triangles, the weights of the nearest place on an edge.
  [[nodiscard]] PointWeights weights_at(Point at) const noexcept;

 private:
  void join_edges(std::span<const Point> unscaled, double slowest);
  void find_triangles();
  [[nodiscard]] PointWeights weights_in_row(double at) const noexcept;

  /// Divided by their extent, since the axes may have different units.
  std::vector<Point> points_;
  Point scale_{1, 1};
  std::vector<std::array<std::size_t, 2>> edges_;
  std::vector<std::array<std::size_t, 3>> triangles_;
  /// Where all lie on the first axis, each one's place there and its index, in order.
  std::vector<std::pair<double, std::size_t>> row_;
};

}  // namespace tarsus::detail
