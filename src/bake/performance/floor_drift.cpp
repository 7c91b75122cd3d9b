#include <algorithm>
#include <limits>

#include "bake/performance/performer.hpp"

// A suit without cameras loses its height, and its wearer ends up dancing above the floor. The
// floor that the feet show is the morphological opening of the lowest one's height, which leaves
// out jumps.

namespace tarsus::detail {
namespace {

/// Half of the longest flight, in seconds.
constexpr double kHalfFlight = 0.5;
// Fractions of the leg's length. Less drift than the first is no matter, and more than the second
// is a climb. A clip that never comes within the third of the floor is in the air.
constexpr double kLeastDrift = 0.1;
constexpr double kMostDrift = 0.3;
constexpr double kOnFloor = 0.06;

template <class Reduce>
std::vector<double> reduced_nearby(std::span<const double> values, std::size_t reach,
                                   const Reduce& reduce) {
  std::vector<double> result(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t first = i - std::min(i, reach);
    result[i] = reduce(values.subspan(first, std::min(i + reach + 1, values.size()) - first));
  }
  return result;
}

}  // namespace

std::vector<double> floor_drift(std::span<const LegTrace> feet,
                                const std::vector<bool>& is_grounded, double rate, double leg) {
  std::vector<double> heights(is_grounded.size(), std::numeric_limits<double>::infinity());
  for (std::size_t i = 0; i < heights.size(); ++i) {
    for (const LegTrace& foot : feet) {
      for (const FootTrace& point : foot)
        heights[i] = std::min(heights[i], point.positions[i].y - point.standing_height);
    }
    heights[i] = is_grounded[i] ? 0 : std::max(heights[i], 0.0);
  }
  const auto reach = static_cast<std::size_t>(kHalfFlight * rate);
  heights = reduced_nearby(heights, reach, [](auto near) { return std::ranges::min(near); });
  const auto [least, most] = std::ranges::minmax(heights);
  if (least > kOnFloor * leg || most < kLeastDrift * leg || most > kMostDrift * leg) return {};
  heights = reduced_nearby(heights, reach, [](auto near) { return std::ranges::max(near); });
  return reduced_nearby(heights, reach / 4, [](auto near) {
    double sum = 0;
    for (const double height : near) sum += height;
    return sum / static_cast<double>(near.size());
  });
}

}  // namespace tarsus::detail
