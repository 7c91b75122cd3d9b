#include "tarsus/core/euler.hpp"

#include <cmath>
#include <cstddef>
#include <limits>

namespace tarsus {
namespace {

using Axes = std::array<std::size_t, 3>;

Axes axes_of(EulerOrder order) {
  // clang-format off
  static constexpr std::array<Axes, 12> kAxes{{
      {0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0},
      {0, 1, 0}, {0, 2, 0}, {1, 0, 1}, {1, 2, 1}, {2, 0, 2}, {2, 1, 2}}};
  // clang-format on
  return kAxes[static_cast<std::size_t>(order)];
}

template <class T>
Vec3T<T> unit_along(std::size_t axis) {
  Vec3T<T> unit;
  unit[axis] = 1;
  return unit;
}

// A complex number, whose argument is an angle. Products add angles with no need to wrap them.
template <class T>
struct Phase {
  T re;
  T im;

  [[nodiscard]] T size() const { return std::sqrt(re * re + im * im); }
  [[nodiscard]] Phase reversed() const { return {re, -im}; }
  [[nodiscard]] T angle_plus(Phase b) const {
    return atan2(re * b.im + im * b.re, re * b.re - im * b.im);
  }
};

}  // namespace

template <class T>
QuatT<T> from_euler(EulerOrder order, std::array<T, 3> radians) noexcept {
  const Axes axes = axes_of(order);
  const auto turn = [&](std::size_t i) {
    return QuatT<T>::from_axis_angle(unit_along<T>(axes[i]), radians[i]);
  };
  return turn(0) * turn(1) * turn(2);
}

template <class T>
std::array<T, 3> to_euler(EulerOrder order, QuatT<T> q) noexcept {
  const auto [i, j, last] = axes_of(order);
  const std::size_t k = 3 - i - j;
  const T handedness = (i + 1) % 3 == j ? 1 : -1;

  // A quarter turn about j lays the axis k along i, which leaves only the case i, j, i to solve.
  const bool three_axes = last != i;
  if (three_axes) q = q * QuatT<T>::from_parts(unit_along<T>(j), 1);

  // For angles a, b and c, these have sizes cos(b/2) and sin(b/2) and phases (a+c)/2 and (a-c)/2.
  Phase<T> sum{q.w, q.xyz()[i]};
  Phase<T> difference{q.xyz()[j], handedness * q.xyz()[k]};
  const T middle = 2 * atan2(difference.size(), sum.size());

  // In gimbal lock one of the phases is rounding noise. Making the two equal makes c zero.
  const T noise = 4 * std::numeric_limits<T>::epsilon();
  if (difference.size() < noise) difference = sum;
  if (sum.size() < noise) sum = difference;

  const T first = sum.angle_plus(difference);
  const T third = sum.angle_plus(difference.reversed());
  if (three_axes) return {first, middle - static_cast<T>(kPi / 2), -handedness * third};
  return {first, middle, third};
}

template Quat from_euler(EulerOrder, std::array<float, 3>) noexcept;
template Quatd from_euler(EulerOrder, std::array<double, 3>) noexcept;
template std::array<float, 3> to_euler(EulerOrder, Quat) noexcept;
template std::array<double, 3> to_euler(EulerOrder, Quatd) noexcept;

}  // namespace tarsus
