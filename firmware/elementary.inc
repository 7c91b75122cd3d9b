#include <cmath>
#include <string>

#include "tarsus/core/math.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/core/units.hpp"

// What firmware takes in place of core's own. Those functions work in double precision, and its
// numbers' text needs 100 KB of tables.

namespace tarsus {

SinCos<float> sin_cos(float radians) noexcept { return {std::sin(radians), std::cos(radians)}; }

template <std::floating_point T>
T sin(T radians) noexcept {
  return std::sin(radians);
}

template <std::floating_point T>
T cos(T radians) noexcept {
  return std::cos(radians);
}

template <std::floating_point T>
T atan2(T y, T x) noexcept {
  return std::atan2(y, x);
}

template <std::floating_point T>
T acos(T x) noexcept {
  return std::acos(std::clamp<T>(x, -1, 1));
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
