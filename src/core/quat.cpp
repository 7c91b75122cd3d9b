#include "tarsus/core/quat.hpp"

#include <array>
#include <charconv>
#include <limits>

namespace tarsus {
namespace {

std::string four_decimals(double value) {
  std::array<char, std::numeric_limits<double>::max_exponent10 + 8> text{};
  const auto written =
      std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::fixed, 4);
  return {text.data(), written.ptr};
}

}  // namespace

template <class T>
QuatT<T> QuatT<T>::from_matrix(const Mat3T<T>& rotation) noexcept {
  // Sums and differences of entries give q times 4 w, 4 x, 4 y or 4 z. The multiple by the largest
  // component is at least 2 long, so its direction is sure whatever the angle.
  const Mat3T<T>& r = rotation;
  const T xx = (1 + r(0, 0)) - (r(1, 1) + r(2, 2));
  const T yy = (1 + r(1, 1)) - (r(0, 0) + r(2, 2));
  const T zz = (1 + r(2, 2)) - (r(0, 0) + r(1, 1));
  const T ww = (1 + r(0, 0)) + (r(1, 1) + r(2, 2));
  const T xy = r(1, 0) + r(0, 1);
  const T xz = r(0, 2) + r(2, 0);
  const T yz = r(2, 1) + r(1, 2);
  const T wx = r(2, 1) - r(1, 2);
  const T wy = r(0, 2) - r(2, 0);
  const T wz = r(1, 0) - r(0, 1);

  QuatT q{wx, wy, wz, ww};
  if (xx > ww && xx >= yy && xx >= zz) {
    q = {xx, xy, xz, wx};
  } else if (yy > ww && yy >= zz) {
    q = {xy, yy, yz, wy};
  } else if (zz > ww) {
    q = {xz, yz, zz, wz};
  }
  return normalized(q.w < 0 ? -q : q);
}

template <class T>
QuatT<T> slerp(QuatT<T> a, QuatT<T> b, std::type_identity_t<T> t) noexcept {
  if (dot(a, b) < 0) b = -b;
  // From the chord: acos of the dot product would lose half the digits of a small angle.
  const T angle = 2 * atan2(length(a - b), length(a + b));
  if (angle < std::numeric_limits<T>::epsilon()) return t < 1 ? a : b;
  const T sine = sin(angle);
  return a * (sin((1 - t) * angle) / sine) + b * (sin(t * angle) / sine);
}

template <class T>
AxisAngle<T> to_axis_angle(QuatT<T> q) noexcept {
  if (q.w < 0) q = -q;
  const T sine = length(q.xyz());
  if (sine == 0) return {{1, 0, 0}, 0};
  return {q.xyz() / sine, 2 * atan2(sine, q.w)};
}

template <class T>
QuatT<T> log(QuatT<T> q) noexcept {
  const T sine = length(q.xyz());
  const Vec3T<T> axis = sine > 0 ? q.xyz() / sine : Vec3T<T>{1, 0, 0};
  return QuatT<T>::from_parts(axis * atan2(sine, q.w), log(length(q)));
}

template <class T>
QuatT<T> exp(QuatT<T> q) noexcept {
  const T angle = length(q.xyz());
  const SinCos<T> half = sin_cos(angle);
  return QuatT<T>::from_parts(q.xyz() * (angle > 0 ? half.sin / angle : 1), half.cos) * exp(q.w);
}

template <class T>
SwingTwist<T> swing_twist(QuatT<T> q, Vec3T<T> axis) noexcept {
  const QuatT<T> along = QuatT<T>::from_parts(axis * dot(q.xyz(), axis), q.w);
  const T size = length(along);
  if (size < 4 * std::numeric_limits<T>::epsilon()) return {q, {}};
  const QuatT<T> twist = along / size;
  return {q * conjugate(twist), twist};
}

Quatd shortest_arc(Vec3d from, Vec3d to) noexcept {
  if (!(dot(from, from) > 0 && dot(to, to) > 0)) return {};
  // Through the half-way vector: 1 + cos would lose half the digits near a half turn.
  const Vec3d start = normalized(from);
  const Vec3d sum = start + normalized(to);
  if (dot(sum, sum) < 1e-20) return Quatd::from_parts(any_perpendicular(start), 0);
  const Vec3d half_way = normalized(sum);
  return Quatd::from_parts(cross(start, half_way), dot(start, half_way));
}

template <class T>
std::string to_string(QuatT<T> q) {
  return "Quaternion(" + four_decimals(q.x) + ',' + four_decimals(q.y) + ',' + four_decimals(q.z) +
         ',' + four_decimals(q.w) + ')';
}

#ifndef TARSUS_FIRMWARE
template struct QuatT<float>;
template Quat slerp(Quat, Quat, float) noexcept;
template AxisAngle<float> to_axis_angle(Quat) noexcept;
template Quat log(Quat) noexcept;
template Quat exp(Quat) noexcept;
template SwingTwist<float> swing_twist(Quat, Vec3) noexcept;
template std::string to_string(Quat);

template struct QuatT<double>;
template Quatd slerp(Quatd, Quatd, double) noexcept;
template AxisAngle<double> to_axis_angle(Quatd) noexcept;
template Quatd log(Quatd) noexcept;
template Quatd exp(Quatd) noexcept;
template SwingTwist<double> swing_twist(Quatd, Vec3d) noexcept;
template std::string to_string(Quatd);
#endif

}  // namespace tarsus
