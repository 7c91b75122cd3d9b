#include <cmath>
#include <string>

#include "tarsus/core/math.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/core/units.hpp"

// What firmware takes in place of core's own. Those functions work in double precision, and its
// numbers' text needs 100 KB of tables. These are Taylor series, as core's are, and take a third of
// the C library's time, which is most of what a leg costs.

namespace tarsus {

/// NaN past a thousand turns.
SinCos<float> sin_cos(float radians) noexcept {
  if (!(std::abs(radians) < 2000 * kPi)) return {NAN, NAN};
  const int quarters = static_cast<int>(radians * (2 / kPi) + (radians < 0 ? -0.5 : 0.5));
  // Half of pi in two parts, of which the first is short enough to multiply exactly.
  const auto count = static_cast<float>(quarters);
  const float x = (radians - count * 1.5703125) - count * 4.838267949e-4;
  const float z = -(x * x);
  const float s = x + x * z * (1.0 / 6 + z * (1.0 / 120 + z * (1.0 / 5040 + z * (1.0 / 362880))));
  const float c = 1 + z * (0.5 + z * (1.0 / 24 + z * (1.0 / 720 + z * (1.0 / 40320))));
  const SinCos<float> near = (quarters & 1) == 0 ? SinCos<float>{s, c} : SinCos<float>{c, -s};
  return (quarters & 2) == 0 ? near : SinCos<float>{-near.sin, -near.cos};
}

template <std::floating_point T>
T sin(T radians) noexcept {
  return sin_cos(radians).sin;
}

template <std::floating_point T>
T cos(T radians) noexcept {
  return sin_cos(radians).cos;
}

template <std::floating_point T>
T atan2(T y, T x) noexcept {
  const bool is_steep = std::abs(y) > std::abs(x);
  const T low = std::abs(is_steep ? x : y);
  const T high = std::abs(is_steep ? y : x);
  // Past 15 degrees, count from 30, whose slope this is.
  constexpr T kSlope = 0.5773502692;
  const bool is_far = low > 0.268 * high;
  const T t = is_far ? (low - kSlope * high) / (high + kSlope * low) : (high > 0 ? low / high : 0);
  const T z = -(t * t);
  T angle = t + t * z * (1.0 / 3 + z * (0.2 + z * (1.0 / 7 + z * (1.0 / 9 + z * (1.0 / 11)))));
  if (is_far) angle += kPi / 6;
  if (is_steep) angle = kPi / 2 - angle;
  return std::copysign(std::signbit(x) ? kPi - angle : angle, y);
}

template <std::floating_point T>
T acos(T x) noexcept {
  x = std::clamp<T>(x, -1, 1);
  return tarsus::atan2(std::sqrt((1 - x) * (1 + x)), x);
}

std::string detail::decimals(double value, int places) {
  int scale = 1;
  for (int i = 0; i < places; ++i) scale *= 10;
  const long units = std::lround(std::abs(value) * static_cast<double>(scale));
  std::string text = std::to_string(units / scale) + '.';
  text += std::to_string(scale + units % scale).substr(1);
  while (text.ends_with('0')) text.pop_back();
  if (text.ends_with('.')) text.pop_back();
  return value < 0 && units > 0 ? '-' + text : text;
}

std::string format_millimetres(double metres) { return detail::decimals(metres * 1000, 1) + " mm"; }

std::string format_degrees(double radians) {
  return detail::decimals(radians / kDegree, 1) + " deg";
}

}  // namespace tarsus
