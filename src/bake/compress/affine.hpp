#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "tarsus/core/transform.hpp"

namespace tarsus::detail {

inline constexpr std::size_t kAffineSize = 12;

/// The top three rows of a matrix, row by row. The compressor also uses it as a plain vector of
/// twelve numbers: a matrix's error, or how fast something changes with each entry.
struct Affine {
  std::array<double, kAffineSize> m{};

  static Affine from_columns(Vec3d x, Vec3d y, Vec3d z, Vec3d t) {
    return {{x.x, y.x, z.x, t.x, x.y, y.y, z.y, t.y, x.z, y.z, z.z, t.z}};
  }

  template <class T>
  static Affine from(const Mat4T<T>& a) {
    return from_columns(cast<double>(a.column(0)), cast<double>(a.column(1)),
                        cast<double>(a.column(2)), cast<double>(a.column(3)));
  }

  /// The rotation may be of any length but zero.
  static Affine from(const Transformd& local) {
    const auto& [t, q, s] = local;
    const auto [x, y, z] = q.xyz() * (2 / dot(q, q));
    return {{(1 - (q.y * y + q.z * z)) * s.x, (q.x * y - q.w * z) * s.y, (q.x * z + q.w * y) * s.z,
             t.x, (q.x * y + q.w * z) * s.x, (1 - (q.x * x + q.z * z)) * s.y,
             (q.y * z - q.w * x) * s.z, t.y, (q.x * z - q.w * y) * s.x, (q.y * z + q.w * x) * s.y,
             (1 - (q.x * x + q.y * y)) * s.z, t.z}};
  }

  [[nodiscard]] Vec3d column(std::size_t i) const { return {m[i], m[4 + i], m[8 + i]}; }
  /// Without its translation.
  [[nodiscard]] Vec3d row(std::size_t i) const { return {m[4 * i], m[4 * i + 1], m[4 * i + 2]}; }

  void set_column(std::size_t i, Vec3d v) {
    m[i] = v.x;
    m[4 + i] = v.y;
    m[8 + i] = v.z;
  }

  /// Leaves out the translation.
  [[nodiscard]] Vec3d transform_vector(Vec3d v) const {
    return column(0) * v.x + column(1) * v.y + column(2) * v.z;
  }

  friend Affine operator*(const Affine& a, const Affine& b) {
    Affine product;
    for (std::size_t i = 0; i < kAffineSize; i += 4) {
      const std::array<double, 4> origin{0, 0, 0, a.m[i + 3]};
      for (std::size_t k = 0; k < 4; ++k) {
        product.m[i + k] =
            (a.m[i] * b.m[k] + a.m[i + 1] * b.m[4 + k]) + (a.m[i + 2] * b.m[8 + k] + origin[k]);
      }
    }
    return product;
  }

  friend Affine operator+(Affine a, const Affine& b) {
    for (std::size_t i = 0; i < kAffineSize; ++i) a.m[i] += b.m[i];
    return a;
  }

  friend Affine operator-(Affine a, const Affine& b) {
    for (std::size_t i = 0; i < kAffineSize; ++i) a.m[i] -= b.m[i];
    return a;
  }

  friend Affine operator*(Affine a, double factor) {
    for (double& entry : a.m) entry *= factor;
    return a;
  }

  void add(const Affine& other, double factor) {
    for (std::size_t i = 0; i < kAffineSize; ++i) m[i] += other.m[i] * factor;
  }
};

inline constexpr Affine kIdentityAffine{{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}};

/// For each column, the sum of the products of its entries in `a` and `b`.
inline std::array<double, 4> column_dots(const Affine& a, const Affine& b) {
  std::array<double, 4> sums{};
  for (std::size_t k = 0; k < 4; ++k) {
    sums[k] = a.m[k] * b.m[k] + a.m[4 + k] * b.m[4 + k] + a.m[8 + k] * b.m[8 + k];
  }
  return sums;
}

inline double dot(const Affine& a, const Affine& b) {
  // In a fixed order that a compiler can still turn into vectors.
  const std::array<double, 4> sums = column_dots(a, b);
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

/// The most that the matrix lengthens one of its axes.
inline double longest_axis(const Affine& a) {
  const auto [x, y, z, t] = column_dots(a, a);
  return std::sqrt(std::max(std::max(x, y), z));
}

inline double largest_component(Vec3d v) {
  return std::max(std::max(std::abs(v.x), std::abs(v.y)), std::abs(v.z));
}

}  // namespace tarsus::detail
