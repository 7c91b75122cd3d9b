#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <numbers>
#include <span>

#include "tarsus/core/precision.hpp"

// Deterministic elementary functions: bit-identical on every target, as the C library's are not.
// docs/math.md has their measured errors. None sets errno, and each gives NaN for NaN.
// Those with the C library's names are templates for float and double, so that after
// `using namespace tarsus` a bare `sin(x)` is not ambiguous. To be sure of these, write `tarsus::`.

namespace tarsus {

inline constexpr double kPi = std::numbers::pi;

/// The sine and the cosine of one angle.
template <class T>
struct SinCos {
  T sin;
  T cos;
};

/// Sine and cosine for little more than the price of one; NaN for an infinite angle. Past a million
/// radians, the answer is for an angle within half a unit in the last place of the one given.
[[nodiscard]] SinCos<float> sin_cos(float radians) noexcept;
[[nodiscard]] SinCos<double> sin_cos(double radians) noexcept;

/// Bit-identical to sin_cos.
template <std::floating_point T>
[[nodiscard]] T sin(T radians) noexcept;
template <std::floating_point T>
[[nodiscard]] T cos(T radians) noexcept;

/// The angle of the point (x, y), in [-pi, pi]. Treats zeros and infinities as std::atan2 does.
template <std::floating_point T>
[[nodiscard]] T atan2(T y, T x) noexcept;

/// In [0, pi]. Clamps `x` to [-1, 1], since a dot product of unit vectors may round past either.
template <std::floating_point T>
[[nodiscard]] T acos(T x) noexcept;

/// e to the power of `x`.
template <std::floating_point T>
[[nodiscard]] T exp(T x) noexcept;

/// The natural logarithm: minus infinity at zero, NaN below it.
template <std::floating_point T>
[[nodiscard]] T log(T x) noexcept;

namespace detail {

/// From 0 at `x` = 0 to 1 at `x` = 1, level at both ends and constant beyond them.
[[nodiscard]] constexpr double smoothstep(double x) noexcept {
  const double t = std::clamp(x, 0.0, 1.0);
  return t * t * (3 - 2 * t);
}

/// `angle` plus the whole turns that bring it nearest to `target`.
[[nodiscard]] inline double wrap_near(double angle, double target) noexcept {
  return angle - 2 * kPi * std::floor((angle - target) / (2 * kPi) + 0.5);
}

/// The sine and the cosine of half of each angle, as a quaternion wants them; exact at each half
/// turn. Several times as quick as sin_cos. Requires finite angles, and room for each in the
/// others.
void sin_cos_of_half_degrees(std::span<const double> degrees, std::span<double> sines,
                             std::span<double> cosines) noexcept;

}  // namespace detail
}  // namespace tarsus
