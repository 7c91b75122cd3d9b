#pragma once

#include <string>
#include <string_view>
#include "tarsus/core/math.hpp"
#include "tarsus/core/result.hpp"

namespace tarsus {

/// Metres in a length written by a person: `0.1mm`, `3 cm`, `1e-4`. The units are um, mm, cm, m,
/// km, in and ft. A number alone is in metres, and a unit alone is one of it. The locale plays no
/// part. The result is finite and not negative; anything else fails with kInvalidArgument.
[[nodiscard]] Result<double> parse_length(std::string_view text);

/// A length for people to read, to three significant digits: `0.0987 mm`, `3 cm`, `1.75 m`.
[[nodiscard]] std::string format_length(double metres);

}  // namespace tarsus

// A machine's quantities as people write them. A number alone is in SI units, and may have a sign.
// The locale plays no part. A result is finite; anything else fails with kInvalidArgument.

namespace tarsus {

inline constexpr double kDegree = kPi / 180;

/// A number without a unit: `-0.5`, `1e3`.
[[nodiscard]] Result<double> parse_number(std::string_view text);
/// Metres in `-12mm`, `3 cm` or `0.1`: a length that may be negative.
[[nodiscard]] Result<double> parse_offset(std::string_view text);
/// Radians in `30deg`, `30°`, `0.5rad` or `0.5`.
[[nodiscard]] Result<double> parse_angle(std::string_view text);
/// Metres a second in `0.1m/s`, `5cm/s`, `80mm/s` or `2km/h`.
[[nodiscard]] Result<double> parse_speed(std::string_view text);
/// Radians a second in `20deg/s`, `0.3rad/s`, `55rpm` or, as servos are sold, `0.17s/60deg`.
[[nodiscard]] Result<double> parse_turn_rate(std::string_view text);
/// Kilograms in `55g`, `1.2kg`, `3oz` or `2lb`.
[[nodiscard]] Result<double> parse_mass(std::string_view text);
/// Newton metres in `1.5Nm`, `11kgcm` or `150ozin`.
[[nodiscard]] Result<double> parse_torque(std::string_view text);

/// To three significant digits, or to the whole unit if that takes more: `0.25 mm`, `1212 mm`.
[[nodiscard]] std::string format_millimetres(double metres);
/// Likewise: `12.5 deg`.
[[nodiscard]] std::string format_degrees(double radians);

}  // namespace tarsus
