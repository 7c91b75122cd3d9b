#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>

#include "tarsus/scene/scene.hpp"

// Source curves in Bézier form, in which a curve lies inside the hull of its control points.

namespace tarsus::detail {

struct Interval {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  void add(double value) { add({value, value}); }
  void add(const Interval& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }
  [[nodiscard]] double middle() const { return (low + high) / 2; }
  [[nodiscard]] double farthest_from(double value) const {
    return std::max(high - value, value - low);
  }
};

/// The control points of one of the `width` numbers of a cubic curve, from `key` to the next.
[[nodiscard]] inline std::array<double, 4> controls_of(const Curve& curve, std::size_t key,
                                                       std::size_t width, std::size_t number) {
  const auto at = [&](std::size_t i) { return curve.values[(3 * key + i) * width + number]; };
  const double third = ((*curve.times)[key + 1] - (*curve.times)[key]) / 3;
  return {at(1), at(1) + at(2) * third, at(4) - at(3) * third, at(4)};
}

/// The control points of the part of a cubic from `from` to `to`, of 0 to 1, by its blossom.
[[nodiscard]] inline std::array<double, 4> part_of(const std::array<double, 4>& controls,
                                                   double from, double to) {
  std::array<double, 4> part{};
  for (std::size_t i = 0; i < 4; ++i) {
    std::array<double, 4> points = controls;
    for (std::size_t level = 3; level > 0; --level) {
      const double u = level > i ? from : to;
      for (std::size_t k = 0; k < level; ++k) points[k] += (points[k + 1] - points[k]) * u;
    }
    part[i] = points[0];
  }
  return part;
}

/// Holds every value that one of a curve's `width` numbers takes.
[[nodiscard]] inline Interval range_of(const Curve& curve, std::size_t width, std::size_t number) {
  Interval range;
  if (curve.interpolation != Interpolation::kCubic) {
    for (std::size_t i = number; i < curve.values.size(); i += width) range.add(curve.values[i]);
    return range;
  }
  range.add(curve.values[width + number]);
  for (std::size_t key = 0; key + 1 < curve.times->size(); ++key) {
    for (const double control : controls_of(curve, key, width, number)) range.add(control);
  }
  return range;
}

}  // namespace tarsus::detail
