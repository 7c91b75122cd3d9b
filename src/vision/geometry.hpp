#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "tarsus/core/matrix.hpp"
#include "tarsus/vision/image_view.hpp"

namespace tarsus::detail::vision {

using Point = ImagePoint;
using Quad = std::array<Point, 4>;

[[nodiscard]] constexpr double square(double x) { return x * x; }
[[nodiscard]] constexpr double squared_length(Point p) { return p.x * p.x + p.y * p.y; }

/// Clockwise from the top left.
[[nodiscard]] constexpr Quad rectangle(Point low, Point high) {
  return {low, Point{high.x, low.y}, high, Point{low.x, high.y}};
}

/// The least upright rectangle round the points added.
struct Bounds {
  Point low{1e30, 1e30};
  Point high{-1e30, -1e30};

  constexpr void add(Point p) {
    low = {std::min(low.x, p.x), std::min(low.y, p.y)};
    high = {std::max(high.x, p.x), std::max(high.y, p.y)};
  }
  [[nodiscard]] constexpr Point centre() const { return (low + high) * 0.5; }
  [[nodiscard]] constexpr Quad corners() const { return rectangle(low, high); }
};

/// A symmetric 2 x 2 matrix.
struct Symmetric {
  double xx = 0;
  double xy = 0;
  double yy = 0;

  [[nodiscard]] constexpr double determinant() const { return xx * yy - xy * xy; }
  [[nodiscard]] constexpr Point operator*(Point p) const {
    return {xx * p.x + xy * p.y, xy * p.x + yy * p.y};
  }
  [[nodiscard]] constexpr Symmetric operator*(double s) const { return {xx * s, xy * s, yy * s}; }
  [[nodiscard]] constexpr Symmetric plus_identity(double s) const { return {xx + s, xy, yy + s}; }
  [[nodiscard]] constexpr Symmetric inverse() const {
    return Symmetric{yy, -xy, xx} * (1 / determinant());
  }
  /// The square of `p` in this metric.
  [[nodiscard]] constexpr double weigh(Point p) const {
    return xx * p.x * p.x + 2 * xy * p.x * p.y + yy * p.y * p.y;
  }
  [[nodiscard]] double largest_eigenvalue() const {
    return (xx + yy) / 2 + std::sqrt(square((xx - yy) / 2) + xy * xy);
  }
  /// The unit eigenvector of that eigenvalue.
  [[nodiscard]] Point major_axis() const {
    const double largest = largest_eigenvalue();
    const Point axis = xx > yy ? Point{largest - yy, xy} : Point{xy, largest - xx};
    const double size = std::sqrt(squared_length(axis));
    return size > 0 ? axis * (1 / size) : Point{1, 0};
  }
};

/// A linear map of the plane, as the images of its axes.
struct Linear {
  Point x{1, 0};
  Point y{0, 1};

  [[nodiscard]] constexpr double determinant() const { return x.x * y.y - x.y * y.x; }
  [[nodiscard]] constexpr Point operator*(Point p) const { return x * p.x + y * p.y; }
  [[nodiscard]] constexpr Linear operator*(const Linear& b) const {
    return {*this * b.x, *this * b.y};
  }
  [[nodiscard]] constexpr Linear inverse() const {
    const double s = 1 / determinant();
    return {Point{y.y, -x.y} * s, Point{-y.x, x.x} * s};
  }
  /// The transpose times this, whose eigenvalues are the squares of its stretches.
  [[nodiscard]] constexpr Symmetric gram() const {
    return {squared_length(x), x.x * y.x + x.y * y.y, squared_length(y)};
  }
};

/// A projective map of the plane, scaled so that depth() is positive in front of the camera.
struct Homography {
  Mat3d matrix;

  /// The affine map that takes `from` to `to`.
  [[nodiscard]] static constexpr Homography affine(const Linear& linear, Point from, Point to) {
    const Point shift = to - linear * from;
    return {{{linear.x.x, linear.x.y, 0, linear.y.x, linear.y.y, 0, shift.x, shift.y, 1}}};
  }
  [[nodiscard]] static constexpr Homography scaling(double s, Point shift = {}) {
    return affine({{s, 0}, {0, s}}, {}, shift);
  }

  [[nodiscard]] constexpr Homography operator*(const Homography& b) const {
    return {matrix * b.matrix};
  }
  [[nodiscard]] constexpr double depth(Point p) const {
    return matrix(2, 0) * p.x + matrix(2, 1) * p.y + matrix(2, 2);
  }
  [[nodiscard]] constexpr Point operator()(Point p) const {
    const Vec3d mapped = matrix * Vec3d{p.x, p.y, 1};
    return Point{mapped.x, mapped.y} * (1 / mapped.z);
  }
  [[nodiscard]] constexpr Linear derivative(Point p) const {
    const Point to = (*this)(p);
    const double s = 1 / depth(p);
    return {(Point{matrix(0, 0), matrix(1, 0)} - to * matrix(2, 0)) * s,
            (Point{matrix(0, 1), matrix(1, 1)} - to * matrix(2, 1)) * s};
  }
  [[nodiscard]] constexpr Homography inverse() const {
    const Vec3d x = matrix.column(0);
    const Vec3d y = matrix.column(1);
    const Vec3d z = matrix.column(2);
    const double s = 1 / determinant(matrix);
    return {transposed(Mat3d::from_columns(cross(y, z) * s, cross(z, x) * s, cross(x, y) * s))};
  }
};

/// Takes a rectangle of one size to one of another, with their top left corners together.
[[nodiscard]] constexpr Homography stretch(Point from, Point to) {
  return Homography::affine({{to.x / from.x, 0}, {0, to.y / from.y}}, {}, {});
}

/// From `a` at 0 to `b` at 1, and beyond. Good for maps that are alike round `anchor`.
[[nodiscard]] constexpr Homography mix(const Homography& a, const Homography& b, double t,
                                       Point anchor) {
  const double of_a = (1 - t) / a.depth(anchor);
  const double of_b = t / b.depth(anchor);
  Homography mixed;
  for (std::size_t i = 0; i < 9; ++i)
    mixed.matrix.m[i] = a.matrix.m[i] * of_a + b.matrix.m[i] * of_b;
  return mixed;
}

}  // namespace tarsus::detail::vision
