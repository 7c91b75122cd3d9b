#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "tarsus/config/graph.hpp"
#include "tarsus/core/vec3.hpp"
#include "tarsus/fields/table.hpp"

namespace tarsus::detail {

[[nodiscard]] inline float nearest_float(double number) noexcept {
  constexpr double kLargest = std::numeric_limits<float>::max();
  return static_cast<float>(std::clamp(number, -kLargest, kLargest));
}

/// A parameter's value: a number, true or false.
[[nodiscard]] inline float parameter_value(const Table& table, std::string_view key) {
  if (table.is_boolean(key)) return *table.boolean(key) ? 1 : 0;
  return nearest_float(table.number(key).value_or(0));
}

[[nodiscard]] inline std::optional<Vec3d> point_in(const Table& table, std::string_view key) {
  if (!table.has(key)) return std::nullopt;
  const std::vector<double> numbers = table.numbers(key);
  if (numbers.size() == 3) return Vec3d{numbers[0], numbers[1], numbers[2]};
  table.fail(key, "'" + std::string(key) + "' must be three numbers, as in [0, 0, 1]");
  return std::nullopt;
}

[[nodiscard]] inline FadeCurve curve_in(const Table& table) {
  const Result<FadeCurve> curve = curve_by_name(table.text("curve").value_or("smooth"));
  if (!curve) table.fail("curve", curve.error().message());
  return curve.value_or(FadeCurve::kSmooth);
}

}  // namespace tarsus::detail
