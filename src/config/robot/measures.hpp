#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>

#include "tarsus/core/units.hpp"
#include "tarsus/fields/table.hpp"

// Quantities in a robot's TOML: a text with a unit, or a number in SI units.

namespace tarsus::detail {

struct MeasureKind {
  Result<double> (*parse)(std::string_view);
  /// A larger number without a unit was probably meant in another one.
  double largest_bare;
  const char* example;
  bool may_be_negative;
};

inline constexpr MeasureKind kOffsetMeasure{parse_offset, 2, "\"80mm\"", true};
inline constexpr MeasureKind kLengthMeasure{parse_offset, 2, "\"80mm\"", false};
inline constexpr MeasureKind kAngleMeasure{parse_angle, 3.2, "\"45deg\"", true};
inline constexpr MeasureKind kMassMeasure{parse_mass, 20, "\"55g\" or \"25kg\"", false};
inline constexpr MeasureKind kTurnRateMeasure{parse_turn_rate, 30, "\"360deg/s\"", false};
inline constexpr MeasureKind kTorqueMeasure{parse_torque, 5, "\"15kgcm\" or \"20Nm\"", false};

/// Empty if the key is absent, or after recording a fault.
[[nodiscard]] inline std::optional<double> read_measure(const Table& table, std::string_view key,
                                                        const MeasureKind& kind) {
  std::optional<double> value;
  bool bare = true;
  if (table.is_text(key)) {
    const std::string text = *table.text(key);
    const Result<double> parsed = kind.parse(text);
    if (!parsed) {
      table.fail(key, parsed.error().message());
      return std::nullopt;
    }
    value = *parsed;
    bare = text.find_first_not_of("0123456789.+- ") == std::string::npos;
  } else {
    value = table.number(key);
  }
  if (value && bare && std::abs(*value) > kind.largest_bare) {
    table.fail(key, std::string("so large a number needs its unit, as in ") + kind.example);
    return std::nullopt;
  }
  if (value && *value < 0 && !kind.may_be_negative) {
    table.fail(key, "this cannot be negative");
    return std::nullopt;
  }
  return value;
}

/// An array of exactly `count` entries, which `layout` names for the user.
[[nodiscard]] inline std::optional<Table> read_tuple(const Table& table, std::string_view key,
                                                     std::size_t count, const char* layout) {
  std::optional<Table> entries = table.array(key);
  if (!entries || entries->keys().size() == count) return entries;
  for (const std::string& index : entries->keys()) static_cast<void>(entries->has(index));
  table.fail(key,
             "'" + std::string(key) + "' needs " + std::to_string(count) + " values: " + layout);
  return std::nullopt;
}

template <std::size_t Count>
[[nodiscard]] std::optional<std::array<double, Count>> read_measures(const Table& table,
                                                                     std::string_view key,
                                                                     const MeasureKind& kind,
                                                                     const char* layout) {
  const std::optional<Table> entries = read_tuple(table, key, Count, layout);
  if (!entries) return std::nullopt;
  std::array<double, Count> values{};
  for (std::size_t i = 0; i < Count; ++i) {
    values[i] = read_measure(*entries, std::to_string(i), kind).value_or(0);
  }
  return values;
}

}  // namespace tarsus::detail
