#pragma once

#include <algorithm>

#include "tarsus/core/math.hpp"
#include "tarsus/play/foot_planting.hpp"

namespace tarsus::detail {

/// Moves for `seconds` along the cubic that comes to rest at `target` after `horizon`. A horizon
/// that counts down arrives on time; one that stays the same makes a well damped spring.
template <class T>
void ease(Eased<T>& eased, T target, double horizon, double seconds) noexcept {
  const double s = std::min(seconds / horizon, 1.0);
  const T away = eased.value - target;
  eased.value =
      target + away * ((2 * s - 3) * s * s + 1) + eased.rate * (horizon * s * (s - 1) * (s - 1));
  eased.rate = away * (6 * s * (s - 1) / horizon) + eased.rate * ((3 * s - 4) * s + 1);
}

/// max(x, 0), with its corner rounded over the first `width` of x. It then stays width / 2 short.
[[nodiscard]] inline double soft_positive(double x, double width) noexcept {
  if (x <= 0) return 0;
  return x < width ? x * x / (2 * width) : x - width / 2;
}

/// The fraction of the way that is covered in `seconds`, if half is covered in `half_life`.
[[nodiscard]] inline double damped_fraction(double seconds, double half_life) noexcept {
  return 1 - exp(-std::numbers::ln2 * seconds / half_life);
}

/// An alpha-beta filter: follows a steady movement without lag, and rounds its corners.
inline void track(Eased<double>& tracked, double target, double half_life,
                  double seconds) noexcept {
  const double fraction = damped_fraction(seconds, half_life);
  const double error = target - tracked.value - tracked.rate * seconds;
  tracked.value = target - error * (1 - fraction) * (1 - fraction);
  tracked.rate += error * fraction * fraction / seconds;
}

}  // namespace tarsus::detail
