#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "tarsus/core/ldlt.hpp"
#include "vision/view.hpp"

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

/// A point of the target, and where it was seen.
struct Observation {
  Point target;
  Point frame;
  /// The inverse covariance of `frame`. On an edge it says nothing along that edge.
  Symmetric information;
  /// Set by fitting: pixels from the fit, in the direction that the observation is sure of.
  double residual = 0;
  /// Set by fitting: from 1 down to 0 for an outlier.
  double weight = 1;
};

struct FitLimits {
  /// The pixels by which the fit is expected to stretch the start, at the edge of what is seen.
  /// This settles whatever the observations leave free.
  double slack = 1;
  /// A miss of this many pixels is never an outlier.
  double tolerance = 1;
  int steps = 4;
};

struct Fit {
  View view;
  /// The RMS error to expect, in pixels, at the corners of the rectangle round what was seen.
  double uncertainty = 0;
};

/// Refines `start` by reweighted least squares, on the scale of the median miss.
/// Empty if there are under three observations, or they fold the target over.
[[nodiscard]] std::optional<Fit> fit_view(const View& start, std::span<Observation> observations,
                                          const FitLimits& limits);

}  // namespace tarsus::detail::vision
