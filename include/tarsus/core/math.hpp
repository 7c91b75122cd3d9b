#pragma once

#include <numbers>

// Elementary functions that give the same bits on every target, which the C library's do not.
// docs/math.md has their measured errors. None sets errno, and each gives NaN for NaN.

namespace tarsus {

inline constexpr double kPi = std::numbers::pi;

template <class T>
struct SinCos {
  T sin;
  T cos;
};

/// Sine and cosine for little more than the price of one; NaN for an infinite angle. Past a million
/// radians, the answer is for an angle within half a unit in the last place of the one given.
[[nodiscard]] SinCos<float> sin_cos(float radians) noexcept;
[[nodiscard]] SinCos<double> sin_cos(double radians) noexcept;

/// The same bits as sin_cos gives.
[[nodiscard]] float sin(float radians) noexcept;
[[nodiscard]] double sin(double radians) noexcept;
[[nodiscard]] float cos(float radians) noexcept;
[[nodiscard]] double cos(double radians) noexcept;

/// The angle of the point (x, y), in [-pi, pi]. Treats zeros and infinities as std::atan2 does.
[[nodiscard]] float atan2(float y, float x) noexcept;
[[nodiscard]] double atan2(double y, double x) noexcept;

/// In [0, pi]. Clamps `x` to [-1, 1], since a dot product of unit vectors may round past either.
[[nodiscard]] float acos(float x) noexcept;
[[nodiscard]] double acos(double x) noexcept;

[[nodiscard]] float exp(float x) noexcept;
[[nodiscard]] double exp(double x) noexcept;

/// The natural logarithm: minus infinity at zero, NaN below it.
[[nodiscard]] float log(float x) noexcept;
[[nodiscard]] double log(double x) noexcept;

}  // namespace tarsus
