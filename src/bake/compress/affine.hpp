#pragma once

#include <array>
#include <cstddef>

#include "tarsus/core/transform.hpp"

namespace tarsus::detail {

inline constexpr std::size_t kAffineSize = 12;

/// The top three rows of a matrix, column by column. The compressor also uses it as a plain vector
/// of twelve numbers: a matrix's error, or how fast something changes with each entry.
struct Affine {
  std::array<double, kAffineSize> m{};

  static Affine from_columns(Vec3d x, Vec3d y, Vec3d z, Vec3d t) {
    return {{x.x, x.y, x.z, y.x, y.y, y.z, z.x, z.y, z.z, t.x, t.y, t.z}};
  }

  template <class T>
  static Affine from(const Mat4T<T>& a) {
    return from_columns(cast<double>(a.column(0)), cast<double>(a.column(1)),
                        cast<double>(a.column(2)), cast<double>(a.column(3)));
  }

  /// The rotation may be of any length.
  static Affine from(const Transformd& local) { return from(to_matrix(local)); }

  [[nodiscard]] Vec3d column(std::size_t i) const { return {m[3 * i], m[3 * i + 1], m[3 * i + 2]}; }

  void set_column(std::size_t i, Vec3d v) {
    m[3 * i] = v.x;
    m[3 * i + 1] = v.y;
    m[3 * i + 2] = v.z;
  }

  /// Leaves out the translation.
  [[nodiscard]] Vec3d turn(Vec3d v) const {
    return column(0) * v.x + column(1) * v.y + column(2) * v.z;
  }

  friend Affine operator*(const Affine& a, const Affine& b) {
    return from_columns(a.turn(b.column(0)), a.turn(b.column(1)), a.turn(b.column(2)),
                        a.turn(b.column(3)) + a.column(3));
  }

  friend Affine operator-(Affine a, const Affine& b) {
    for (std::size_t i = 0; i < kAffineSize; ++i) a.m[i] -= b.m[i];
    return a;
  }

  void add(const Affine& other, double factor) {
    for (std::size_t i = 0; i < kAffineSize; ++i) m[i] += other.m[i] * factor;
  }
};

inline constexpr Affine kIdentityAffine{{1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0}};

inline double dot(const Affine& a, const Affine& b) {
  // Four sums, in a fixed order that a compiler can still turn into vectors.
  std::array<double, 4> sums{};
  for (std::size_t i = 0; i < kAffineSize; i += 4) {
    for (std::size_t k = 0; k < 4; ++k) sums[k] += a.m[i + k] * b.m[i + k];
  }
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

}  // namespace tarsus::detail
