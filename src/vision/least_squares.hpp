#pragma once

#include <array>
#include <cstddef>

#include "vision/geometry.hpp"

namespace tarsus::detail::vision {

/// The normal equations of a small linear problem whose measurements are points.
template <std::size_t N>
class LeastSquares {
 public:
  using Vector = std::array<double, N>;

  /// Asks that the unknowns move a point by `error`. They move it by `along_x` and `along_y` each.
  void add(const Vector& along_x, const Vector& along_y, Point error,
           const Symmetric& information) {
    for (std::size_t row = 0; row < N; ++row) {
      const Point weighted = information * Point{along_x[row], along_y[row]};
      for (std::size_t col = 0; col < N; ++col) {
        matrix_[row][col] += weighted.x * along_x[col] + weighted.y * along_y[col];
      }
      right_[row] += weighted.x * error.x + weighted.y * error.y;
    }
  }

  /// Asks that one unknown be `value`.
  void hold(std::size_t unknown, double value, double information) {
    matrix_[unknown][unknown] += information;
    right_[unknown] += information * value;
  }

  /// Factors the equations in place as L D L'. False if they leave an unknown free.
  [[nodiscard]] bool factor() {
    for (std::size_t pivot = 0; pivot < N; ++pivot) {
      if (!(matrix_[pivot][pivot] > 0)) return false;
      for (std::size_t row = pivot + 1; row < N; ++row) {
        const double share = matrix_[pivot][row] / matrix_[pivot][pivot];
        for (std::size_t col = row; col < N; ++col)
          matrix_[row][col] -= share * matrix_[pivot][col];
        matrix_[row][pivot] = share;
      }
    }
    return true;
  }

  // The rest require factor().

  [[nodiscard]] Vector solution() const {
    Vector x = forward(right_);
    for (std::size_t row = N; row-- > 0;) {
      x[row] /= matrix_[row][row];
      for (std::size_t col = row + 1; col < N; ++col) x[row] -= matrix_[col][row] * x[col];
    }
    return x;
  }

  /// The variance of the sum of the unknowns, each times its weight.
  [[nodiscard]] double variance(const Vector& weights) const {
    const Vector x = forward(weights);
    double sum = 0;
    for (std::size_t row = 0; row < N; ++row) sum += x[row] * x[row] / matrix_[row][row];
    return sum;
  }

 private:
  [[nodiscard]] Vector forward(Vector x) const {
    for (std::size_t row = 0; row < N; ++row) {
      for (std::size_t col = 0; col < row; ++col) x[row] -= matrix_[row][col] * x[col];
    }
    return x;
  }

  std::array<Vector, N> matrix_{};
  Vector right_{};
};

}  // namespace tarsus::detail::vision
