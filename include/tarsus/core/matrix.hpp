#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <optional>

#include "tarsus/core/vec3.hpp"

// Matrices are column-major, start as the identity, and act on column vectors: `a * b` applies `b`
// first. They hold their numbers and nothing else, so an array of them can go straight to a GPU.

namespace tarsus {

/// A 3 x 3 matrix.
template <class T>
struct Mat3T {
  std::array<T, 9> m{1, 0, 0, 0, 1, 0, 0, 0, 1};

  /// The matrix that takes the axes to `x`, `y` and `z`.
  [[nodiscard]] static constexpr Mat3T from_columns(Vec3T<T> x, Vec3T<T> y, Vec3T<T> z) noexcept {
    return {{x.x, x.y, x.z, y.x, y.y, y.z, z.x, z.y, z.z}};
  }

  /// Rows and columns count from 0, and are not checked.
  [[nodiscard]] constexpr T operator()(std::size_t row, std::size_t col) const noexcept {
    return m[3 * col + row];
  }
  [[nodiscard]] constexpr Vec3T<T> column(std::size_t col) const noexcept {
    return {m[3 * col], m[3 * col + 1], m[3 * col + 2]};
  }

  friend constexpr bool operator==(const Mat3T& a, const Mat3T& b) noexcept = default;

  friend constexpr Vec3T<T> operator*(const Mat3T& a, Vec3T<T> v) noexcept {
    return a.column(0) * v.x + a.column(1) * v.y + a.column(2) * v.z;
  }
  friend constexpr Mat3T operator*(const Mat3T& a, const Mat3T& b) noexcept {
    return from_columns(a * b.column(0), a * b.column(1), a * b.column(2));
  }
};

/// A 4 x 4 matrix.
template <class T>
struct Mat4T {
  std::array<T, 16> m{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

  /// The affine matrix that takes the axes to `x`, `y` and `z` and the origin to `t`.
  [[nodiscard]] static constexpr Mat4T from_columns(Vec3T<T> x, Vec3T<T> y, Vec3T<T> z,
                                                    Vec3T<T> t) noexcept {
    return {{x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, t.x, t.y, t.z, 1}};
  }

  /// Rows and columns count from 0, and are not checked.
  [[nodiscard]] constexpr T operator()(std::size_t row, std::size_t col) const noexcept {
    return m[4 * col + row];
  }
  /// The top three rows of a column: 0 to 2 are the axes, 3 is the translation.
  [[nodiscard]] constexpr Vec3T<T> column(std::size_t col) const noexcept {
    return {m[4 * col], m[4 * col + 1], m[4 * col + 2]};
  }
  /// The upper left 3 x 3: all but the translation.
  [[nodiscard]] constexpr Mat3T<T> linear() const noexcept {
    return Mat3T<T>::from_columns(column(0), column(1), column(2));
  }

  friend constexpr bool operator==(const Mat4T& a, const Mat4T& b) noexcept = default;

  friend constexpr Mat4T operator*(const Mat4T& a, const Mat4T& b) noexcept {
    Mat4T product;
    for (std::size_t col = 0; col < 4; ++col) {
      for (std::size_t row = 0; row < 4; ++row) {
        product.m[4 * col + row] = a(row, 0) * b(0, col) + a(row, 1) * b(1, col) +
                                   a(row, 2) * b(2, col) + a(row, 3) * b(3, col);
      }
    }
    return product;
  }
};

using Mat3 = Mat3T<float>;
using Mat3d = Mat3T<double>;
using Mat4 = Mat4T<float>;
using Mat4d = Mat4T<double>;

static_assert(sizeof(Mat4) == 16 * sizeof(float) && sizeof(Mat4d) == 16 * sizeof(double));

/// The top three rows of an affine matrix, row by row, unlike the others: three vec4 to a shader,
/// which takes a point p to (dot(row0, p), dot(row1, p), dot(row2, p)) with p.w = 1.
struct Mat3x4 {
  std::array<float, 12> m{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0};

  /// Rows and columns count from 0, and are not checked.
  [[nodiscard]] constexpr float operator()(std::size_t row, std::size_t col) const noexcept {
    return m[4 * row + col];
  }
  [[nodiscard]] constexpr Vec3 column(std::size_t col) const noexcept {
    return {m[col], m[4 + col], m[8 + col]};
  }

  friend constexpr bool operator==(const Mat3x4& a, const Mat3x4& b) noexcept = default;
};

/// With the fourth row that it leaves out.
[[nodiscard]] constexpr Mat4 to_matrix(const Mat3x4& a) noexcept {
  return Mat4::from_columns(a.column(0), a.column(1), a.column(2), a.column(3));
}

/// The nearest in another precision.
template <class U, class T>
[[nodiscard]] constexpr Mat3T<U> cast(const Mat3T<T>& a) noexcept {
  return Mat3T<U>::from_columns(cast<U>(a.column(0)), cast<U>(a.column(1)), cast<U>(a.column(2)));
}

/// The nearest in another precision.
template <class U, class T>
[[nodiscard]] constexpr Mat4T<U> cast(const Mat4T<T>& a) noexcept {
  Mat4T<U> result;
  for (std::size_t i = 0; i < a.m.size(); ++i) result.m[i] = static_cast<U>(a.m[i]);
  return result;
}

/// For a rotation, the inverse.
template <class T>
[[nodiscard]] constexpr Mat3T<T> transposed(const Mat3T<T>& a) noexcept {
  return {{a(0, 0), a(0, 1), a(0, 2), a(1, 0), a(1, 1), a(1, 2), a(2, 0), a(2, 1), a(2, 2)}};
}

/// The factor by which it scales a volume; negative if it mirrors.
template <class T>
[[nodiscard]] constexpr T determinant(const Mat3T<T>& a) noexcept {
  return dot(a.column(0), cross(a.column(1), a.column(2)));
}

/// Takes `a` to be affine: its last row is not read.
template <class T>
[[nodiscard]] constexpr Vec3T<T> transform_point(const Mat4T<T>& a, Vec3T<T> point) noexcept {
  return a.linear() * point + a.column(3);
}

/// Takes `a` to be affine. Empty if it flattens space, as a zero scale does.
template <class T>
[[nodiscard]] std::optional<Mat4T<T>> affine_inverse(const Mat4T<T>& a) noexcept {
  const T volume = determinant(a.linear());
  if (!std::isnormal(volume)) return std::nullopt;
  const Vec3T<T> x = a.column(0);
  const Vec3T<T> y = a.column(1);
  const Vec3T<T> z = a.column(2);
  const Mat3T<T> back = transposed(
      Mat3T<T>::from_columns(cross(y, z) / volume, cross(z, x) / volume, cross(x, y) / volume));
  return Mat4T<T>::from_columns(back.column(0), back.column(1), back.column(2),
                                -(back * a.column(3)));
}

}  // namespace tarsus
