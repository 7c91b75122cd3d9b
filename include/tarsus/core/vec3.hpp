#pragma once

#include <cmath>
#include <cstddef>
#include <type_traits>

namespace tarsus {

/// A 3D vector of floats or doubles.
template <class T>
struct Vec3T {
  T x = 0;
  T y = 0;
  T z = 0;

  /// Requires axis < 3.
  [[nodiscard]] constexpr T& operator[](std::size_t axis) noexcept {
    return axis == 0 ? x : (axis == 1 ? y : z);
  }
  [[nodiscard]] constexpr T operator[](std::size_t axis) const noexcept {
    return axis == 0 ? x : (axis == 1 ? y : z);
  }

  friend constexpr bool operator==(Vec3T a, Vec3T b) noexcept = default;

  friend constexpr Vec3T operator-(Vec3T v) noexcept { return {-v.x, -v.y, -v.z}; }
  friend constexpr Vec3T operator+(Vec3T a, Vec3T b) noexcept {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  friend constexpr Vec3T operator-(Vec3T a, Vec3T b) noexcept {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
  /// Component by component, as a scale applies.
  friend constexpr Vec3T operator*(Vec3T a, Vec3T b) noexcept {
    return {a.x * b.x, a.y * b.y, a.z * b.z};
  }
  friend constexpr Vec3T operator*(Vec3T v, T s) noexcept { return {v.x * s, v.y * s, v.z * s}; }
  friend constexpr Vec3T operator*(T s, Vec3T v) noexcept { return v * s; }
  friend constexpr Vec3T operator/(Vec3T v, T s) noexcept { return {v.x / s, v.y / s, v.z / s}; }

  constexpr Vec3T& operator+=(Vec3T v) noexcept { return *this = *this + v; }
  constexpr Vec3T& operator-=(Vec3T v) noexcept { return *this = *this - v; }
  constexpr Vec3T& operator*=(T s) noexcept { return *this = *this * s; }
  constexpr Vec3T& operator/=(T s) noexcept { return *this = *this / s; }
};

using Vec3 = Vec3T<float>;
using Vec3d = Vec3T<double>;

/// The nearest value in another precision. Every type in core has such a cast.
template <class U, class T>
[[nodiscard]] constexpr Vec3T<U> cast(Vec3T<T> v) noexcept {
  return {static_cast<U>(v.x), static_cast<U>(v.y), static_cast<U>(v.z)};
}

/// The product of their lengths and the cosine between them.
template <class T>
[[nodiscard]] constexpr T dot(Vec3T<T> a, Vec3T<T> b) noexcept {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

/// Right-handed: cross(x, y) is z.
template <class T>
[[nodiscard]] constexpr Vec3T<T> cross(Vec3T<T> a, Vec3T<T> b) noexcept {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// Euclidean.
template <class T>
[[nodiscard]] T length(Vec3T<T> v) noexcept {
  return std::sqrt(dot(v, v));
}

/// The unit vector along `v`. Leaves a vector of zero length unchanged.
template <class T>
[[nodiscard]] Vec3T<T> normalized(Vec3T<T> v) noexcept {
  const T size = length(v);
  return size > 0 ? v / size : v;
}

/// A unit vector at right angles to `v`.
[[nodiscard]] inline Vec3d any_perpendicular(Vec3d v) noexcept {
  const Vec3d across = cross(v, std::abs(v.x) < std::abs(v.y) ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0});
  return dot(across, across) > 0 ? normalized(across) : Vec3d{1, 0, 0};
}

/// The part of `v` at right angles to the unit vector `normal`.
[[nodiscard]] constexpr Vec3d project_on_plane(Vec3d v, Vec3d normal) noexcept {
  return v - normal * dot(v, normal);
}

/// Exactly `a` at t = 0, and at any t if the two are equal.
template <class T>
[[nodiscard]] constexpr Vec3T<T> lerp(Vec3T<T> a, Vec3T<T> b, std::type_identity_t<T> t) noexcept {
  return a + (b - a) * t;
}

}  // namespace tarsus
