#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "tarsus/core/math.hpp"

namespace tarsus::retargeting {

/// A smooth curve that is nowhere below the values, and falls away from each within `seconds`.
[[nodiscard]] inline std::vector<double> smooth_cover(std::span<const double> times,
                                                      std::span<const double> values,
                                                      double seconds) {
  std::vector<double> cover(values.size());
  for (std::size_t i = 0, first = 0; i < values.size(); ++i) {
    while (times[first] < times[i] - seconds) ++first;
    for (std::size_t j = first; j < values.size() && times[j] <= times[i] + seconds; ++j) {
      const double nearness = 1 - detail::smoothstep(std::abs(times[j] - times[i]) / seconds);
      cover[i] = std::max(cover[i], values[j] * nearness);
    }
  }
  return cover;
}

}  // namespace tarsus::retargeting
