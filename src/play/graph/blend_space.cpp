#include "play/graph/blend_space.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <tuple>

// A 1D or 2D blend space with barycentric weights. The triangulation is greedy, shortest edges
// first, and not Delaunay: with at most 32 points that is quick, and it needs no special case for
// points in a row or on a circle.

namespace tarsus::detail {
namespace {

using Point = BlendSpace::Point;

constexpr double kFlat = 1e-6;

/// Twice the signed area.
double area(Point a, Point b, Point c) {
  return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

double squared_distance(Point a, Point b) {
  return (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]);
}

/// How far along the line from `a` to `b` the point nearest to `p` is.
double along(Point a, Point b, Point p) {
  return ((p[0] - a[0]) * (b[0] - a[0]) + (p[1] - a[1]) * (b[1] - a[1])) / squared_distance(a, b);
}

bool separates(Point a, Point b, Point p, Point q) {
  return std::min(area(a, b, p), area(a, b, q)) < -kFlat &&
         std::max(area(a, b, p), area(a, b, q)) > kFlat;
}

std::array<double, 3> barycentric(Point a, Point b, Point c, Point p) {
  const double whole = area(a, b, c);
  return {area(p, b, c) / whole, area(p, c, a) / whole, area(p, a, b) / whole};
}

/// Strides that are more than 100 degrees apart partly cancel in a blend, and its feet then skate.
bool are_opposed(Point a, Point b, double slowest) {
  const double first = squared_distance(a, {});
  const double second = squared_distance(b, {});
  const double product = a[0] * b[0] + a[1] * b[1];
  return 2 * std::min(first, second) > slowest * slowest && product < 0 &&
         product * product > 0.03 * first * second;
}

PointWeights without_zero_weights(std::initializer_list<PointWeights::Entry> all) {
  PointWeights weights;
  double total = 0;
  for (const PointWeights::Entry& entry : all) {
    if (!(entry.weight > kFlat)) continue;
    weights.items[weights.count++] = entry;
    total += entry.weight;
  }
  for (std::size_t i = 0; i < weights.count; ++i) weights.items[i].weight /= total;
  return weights;
}

}  // namespace

BlendSpace::BlendSpace(std::span<const Point> points, double slowest)
    : points_(points.begin(), points.end()) {
  if (std::ranges::all_of(points, [](Point point) { return point[1] == 0; })) {
    for (const Point point : points) row_.emplace_back(point[0], row_.size());
    std::ranges::sort(row_);
    return;
  }
  for (std::size_t axis = 0; axis < 2 && !points.empty(); ++axis) {
    const auto [low, high] =
        std::ranges::minmax(points, {}, [&](Point point) { return point[axis]; });
    if (high[axis] > low[axis]) scale_[axis] = 1 / (high[axis] - low[axis]);
    for (Point& point : points_) point[axis] *= scale_[axis];
  }
  join_edges(points, slowest);
  find_triangles();
}

// The shortest edges that cross no other and pass through no point.
void BlendSpace::join_edges(std::span<const Point> unscaled, double slowest) {
  std::vector<std::tuple<bool, double, std::size_t, std::size_t>> pairs;
  for (std::size_t b = 0; b < points_.size(); ++b) {
    for (std::size_t a = 0; a < b; ++a)
      pairs.emplace_back(slowest > 0 && are_opposed(unscaled[a], unscaled[b], slowest),
                         squared_distance(points_[a], points_[b]), a, b);
  }
  std::ranges::sort(pairs);
  for (const auto& [is_opposed, squared, first, second] : pairs) {
    const Point a = points_[first];
    const Point b = points_[second];
    const auto lies_on_it = [&](Point p) {
      return std::abs(area(a, b, p)) <= kFlat && p != a && p != b && along(a, b, p) > 0 &&
             along(a, b, p) < 1;
    };
    const auto crosses_it = [&](std::array<std::size_t, 2> edge) {
      const Point p = points_[edge[0]];
      const Point q = points_[edge[1]];
      return separates(a, b, p, q) && separates(p, q, a, b);
    };
    if (std::ranges::none_of(points_, lies_on_it) && std::ranges::none_of(edges_, crosses_it)) {
      edges_.push_back({first, second});
    }
  }
}

void BlendSpace::find_triangles() {
  for (const auto& [a, b] : edges_) {
    for (const auto& [also_b, c] : edges_) {
      if (also_b != b || std::ranges::count(edges_, std::array{a, c}) == 0) continue;
      const std::array corners{points_[a], points_[b], points_[c]};
      if (std::abs(area(corners[0], corners[1], corners[2])) <= kFlat) continue;
      const auto is_inside = [&](Point p) {
        return std::ranges::min(barycentric(corners[0], corners[1], corners[2], p)) > kFlat;
      };
      if (std::ranges::none_of(points_, is_inside)) triangles_.push_back({a, b, c});
    }
  }
}

PointWeights BlendSpace::weights_in_row(double at) const noexcept {
  std::size_t next = 0;
  while (next < row_.size() && row_[next].first < at) ++next;
  if (next == 0 || next == row_.size()) return {{{{row_[next > 0 ? next - 1 : 0].second, 1}}}, 1};
  const auto [from, a] = row_[next - 1];
  const auto [to, b] = row_[next];
  const double fraction = (at - from) / (to - from);
  if (fraction <= kFlat || fraction >= 1 - kFlat) return {{{{fraction < 0.5 ? a : b, 1}}}, 1};
  if (a < b) return {{{{a, 1 - fraction}, {b, fraction}}}, 2};
  return {{{{b, fraction}, {a, 1 - fraction}}}, 2};
}

PointWeights BlendSpace::weights_at(Point at) const noexcept {
  if (!row_.empty()) return weights_in_row(at[0]);
  if (edges_.empty()) return {{{{0, 1}}}, points_.empty() ? 0U : 1U};
  const Point p{at[0] * scale_[0], at[1] * scale_[1]};
  for (const auto& [a, b, c] : triangles_) {
    const auto [u, v, w] = barycentric(points_[a], points_[b], points_[c], p);
    if (u >= 0 && v >= 0 && w >= 0) return without_zero_weights({{a, u}, {b, v}, {c, w}});
  }

  // Squared distances, less the square of the point's own, which far away would swamp them.
  double least = std::numeric_limits<double>::infinity();
  std::array<std::size_t, 2> nearest = edges_.front();
  double fraction = 0;
  for (const auto& edge : edges_) {
    const Point a = points_[edge[0]];
    const Point b = points_[edge[1]];
    const double t = std::clamp(along(a, b, p), 0.0, 1.0);
    const Point on{a[0] + (b[0] - a[0]) * t, a[1] + (b[1] - a[1]) * t};
    const double distance = on[0] * (on[0] - 2 * p[0]) + on[1] * (on[1] - 2 * p[1]);
    if (distance < least) std::tie(least, nearest, fraction) = std::tuple(distance, edge, t);
  }
  return without_zero_weights({{nearest[0], 1 - fraction}, {nearest[1], fraction}});
}

}  // namespace tarsus::detail
