#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "tarsus/core/ldlt.hpp"
#include "vision/geometry.hpp"

namespace tarsus::detail::vision {

/// The normal equations of a small linear problem whose measurements are points.
template <std::size_t N>
class LeastSquares {
 public:
  using Vector = std::array<double, N>;

  struct Solution {
    Vector unknowns;
    Ldlt<N> factors;

    /// The variance of the sum of the unknowns, each times its weight.
    [[nodiscard]] double variance(const Vector& weights) const {
      return factors.inverse_form(weights);
    }
  };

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

  /// Empty if the equations leave an unknown free.
  [[nodiscard]] std::optional<Solution> solve() const {
    const Ldlt<N> factors(matrix_);
    if (!factors.is_positive_definite()) return std::nullopt;
    return Solution{factors.solve(right_), factors};
  }

 private:
  std::array<Vector, N> matrix_{};
  Vector right_{};
};

}  // namespace tarsus::detail::vision
