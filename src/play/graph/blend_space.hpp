#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace tarsus::detail {

inline constexpr std::size_t kMaxBlendPoints = 32;
/// The most that take part at once, over all the spaces of a tree. In one space it is three.
inline constexpr std::size_t kMaxBlended = 12;

/// The points that take part in a blend, in order of index, with weights that add up to 1.
struct BlendWeights {
  struct Entry {
    std::size_t point;
    double weight;
  };

  [[nodiscard]] const Entry* begin() const noexcept { return items.data(); }
  [[nodiscard]] const Entry* end() const noexcept { return items.data() + count; }

  std::array<Entry, kMaxBlended> items{};
  std::size_t count = 0;
};

/// Points of a plane, joined into triangles. Weights are barycentric, so that a blend of clips that
/// lie at their velocities has the velocity asked for. Points in a row make a 1D space.
class BlendSpace {
 public:
  using Point = std::array<double, 2>;

  BlendSpace() = default;
  /// Requires at most kMaxBlendPoints, all different.
  explicit BlendSpace(std::span<const Point> points);

  /// Outside the triangles, the weights of the nearest place on an edge.
  [[nodiscard]] BlendWeights weights_at(Point at) const noexcept;

 private:
  void join_edges();
  void find_triangles();

  /// Divided by their extent, since the axes may have different units.
  std::vector<Point> points_;
  Point scale_{1, 1};
  std::vector<std::array<std::size_t, 2>> edges_;
  std::vector<std::array<std::size_t, 3>> triangles_;
};

}  // namespace tarsus::detail
