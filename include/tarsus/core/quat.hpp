#pragma once

#include <cmath>
#include <string>
#include <type_traits>

#include "tarsus/core/math.hpp"
#include "tarsus/core/matrix.hpp"
#include "tarsus/core/vec3.hpp"

namespace tarsus {

/// A quaternion of floats or doubles; by default the identity. Unit ones are rotations.
template <class T>
struct QuatT {
  T x = 0;
  T y = 0;
  T z = 0;
  T w = 1;

  /// No rotation.
  [[nodiscard]] static constexpr QuatT identity() noexcept { return {}; }

  /// `scalar` is w.
  [[nodiscard]] static constexpr QuatT from_parts(Vec3T<T> xyz, T scalar) noexcept {
    return {xyz.x, xyz.y, xyz.z, scalar};
  }

  /// A right-handed rotation. Requires a unit axis.
  [[nodiscard]] static QuatT from_axis_angle(Vec3T<T> axis, double radians) noexcept {
    const SinCos<T> half = sin_cos(static_cast<T>(radians / 2));
    return from_parts(axis * half.sin, half.cos);
  }

  /// The unit quaternion, with w >= 0, of a rotation matrix. As accurate at a half turn as
  /// anywhere.
  [[nodiscard]] static QuatT from_matrix(const Mat3T<T>& rotation) noexcept;

  /// The vector part.
  [[nodiscard]] constexpr Vec3T<T> xyz() const noexcept { return {x, y, z}; }

  /// Compares the numbers: `q` and `-q` differ, though they are the same rotation.
  friend constexpr bool operator==(QuatT a, QuatT b) noexcept = default;

  /// Hamilton's product: the rotation `b`, then `a`.
  friend constexpr QuatT operator*(QuatT a, QuatT b) noexcept {
    return {(a.w * b.x + a.x * b.w) + (a.y * b.z - a.z * b.y),
            (a.w * b.y + a.y * b.w) + (a.z * b.x - a.x * b.z),
            (a.w * b.z + a.z * b.w) + (a.x * b.y - a.y * b.x),
            (a.w * b.w - a.x * b.x) - (a.y * b.y + a.z * b.z)};
  }

  friend constexpr QuatT operator-(QuatT q) noexcept { return {-q.x, -q.y, -q.z, -q.w}; }
  friend constexpr QuatT operator+(QuatT a, QuatT b) noexcept {
    return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
  }
  friend constexpr QuatT operator-(QuatT a, QuatT b) noexcept { return a + -b; }
  friend constexpr QuatT operator*(QuatT q, T s) noexcept {
    return {q.x * s, q.y * s, q.z * s, q.w * s};
  }
  friend constexpr QuatT operator*(T s, QuatT q) noexcept { return q * s; }
  friend constexpr QuatT operator/(QuatT q, T s) noexcept {
    return {q.x / s, q.y / s, q.z / s, q.w / s};
  }
};

using Quat = QuatT<float>;
using Quatd = QuatT<double>;

/// The nearest in another precision.
template <class U, class T>
[[nodiscard]] constexpr QuatT<U> cast(QuatT<T> q) noexcept {
  return QuatT<U>::from_parts(cast<U>(q.xyz()), static_cast<U>(q.w));
}

/// For a unit quaternion, the inverse rotation.
template <class T>
[[nodiscard]] constexpr QuatT<T> conjugate(QuatT<T> q) noexcept {
  return {-q.x, -q.y, -q.z, q.w};
}

/// For unit quaternions, the cosine of half the angle from one to the other.
template <class T>
[[nodiscard]] constexpr T dot(QuatT<T> a, QuatT<T> b) noexcept {
  return (a.x * b.x + a.y * b.y) + (a.z * b.z + a.w * b.w);
}

/// 1 for a rotation.
template <class T>
[[nodiscard]] T length(QuatT<T> q) noexcept {
  return std::sqrt(dot(q, q));
}

/// Leaves a quaternion shorter than 1e-6 unchanged.
template <class T>
[[nodiscard]] QuatT<T> normalized(QuatT<T> q) noexcept {
  const T size = length(q);
  return size < static_cast<T>(1e-6) ? q : q / size;
}

/// Requires a unit quaternion.
template <class T>
[[nodiscard]] constexpr Vec3T<T> rotate(QuatT<T> q, Vec3T<T> v) noexcept {
  const Vec3T<T> twice = cross(q.xyz(), v) * 2;
  return v + twice * q.w + cross(q.xyz(), twice);
}

/// The matrix of `q` once normalised. Zero, or anything shorter than 1e-6, gives the identity.
template <class T>
[[nodiscard]] constexpr Mat3T<T> to_matrix(QuatT<T> q) noexcept {
  const T squared = dot(q, q);
  if (squared < static_cast<T>(1e-12)) return {};
  // Every term is a product of two components, so normalising needs no root.
  const auto [x, y, z] = q.xyz() * (2 / squared);
  return Mat3T<T>::from_columns({1 - (q.y * y + q.z * z), q.x * y + q.w * z, q.x * z - q.w * y},
                                {q.x * y - q.w * z, 1 - (q.x * x + q.z * z), q.y * z + q.w * x},
                                {q.x * z + q.w * y, q.y * z - q.w * x, 1 - (q.x * x + q.y * y)});
}

/// From `a` to `b` the short way round, on slerp's path but not at a steady speed.
/// Requires unit quaternions.
template <class T>
[[nodiscard]] QuatT<T> nlerp(QuatT<T> a, QuatT<T> b, std::type_identity_t<T> t) noexcept {
  return normalized(a * (1 - t) + (dot(a, b) < 0 ? -b : b) * t);
}

/// From `a` to `b` the short way round at a steady speed: exactly `a` at t = 0, and exactly `b` or
/// `-b` at t = 1. Requires unit quaternions.
template <class T>
[[nodiscard]] QuatT<T> slerp(QuatT<T> a, QuatT<T> b, std::type_identity_t<T> t) noexcept;

/// A rotation as a unit axis and an angle.
template <class T>
struct AxisAngle {
  Vec3T<T> axis;
  T radians;
};

/// A unit axis and an angle in [0, pi]. The identity gives the x axis.
template <class T>
[[nodiscard]] AxisAngle<T> to_axis_angle(QuatT<T> q) noexcept;

/// The inverse of exp. For a unit quaternion, w is 0 and xyz is the axis times half the angle.
/// Requires that `q` is not zero.
template <class T>
[[nodiscard]] QuatT<T> log(QuatT<T> q) noexcept;

/// With w = 0, the rotation about xyz by twice its length.
template <class T>
[[nodiscard]] QuatT<T> exp(QuatT<T> q) noexcept;

/// The swing-twist decomposition of a rotation.
template <class T>
struct SwingTwist {
  QuatT<T> swing;
  QuatT<T> twist;
};

/// Splits `q` into `swing * twist`: a rotation about `axis`, then one about an axis at right angles
/// to it. If `q` reverses the axis any twist would do, and it is the identity. Requires unit
/// inputs.
template <class T>
[[nodiscard]] SwingTwist<T> swing_twist(QuatT<T> q, Vec3T<T> axis) noexcept;

/// The smallest rotation that takes one direction to another; the identity if either is zero.
/// Between opposite directions it is a half turn about any_perpendicular(from).
[[nodiscard]] Quatd shortest_arc(Vec3d from, Vec3d to) noexcept;

/// The same from +z, in fewer operations. Requires a unit vector that is not -z.
[[nodiscard]] inline Quatd shortest_arc_from_z(Vec3d to) noexcept {
  return normalized(Quatd{-to.y, to.x, 0, 1 + to.z});
}

/// As in `Quaternion(0.0000,0.0000,0.0000,1.0000)`.
template <class T>
[[nodiscard]] std::string to_string(QuatT<T> q);

}  // namespace tarsus
