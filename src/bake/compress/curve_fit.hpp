#pragma once

#include <array>
#include <span>

#include "bake/compress/polynomials.hpp"

namespace tarsus::detail {

/// The four bytes that describe a channel in a segment.
struct CurveCode {
  /// The level, then the coefficients of the polynomials.
  std::array<int, kTerms> terms{};
  int range = 0;
  int width = 0;

  friend bool operator==(const CurveCode& a, const CurveCode& b) = default;
};

/// The values that a curve can take: in each row its quartic, plus a residual times `step`.
struct Grid {
  PerRow<double> centres{};
  double step = 1;
  double inverse_step = 1;
  int lowest = 0;
  int highest = 0;

  Grid() = default;
  Grid(const CurveCode& code, int unit, std::size_t row_count);

  [[nodiscard]] int nearest(std::size_t row, double value) const {
    // In this order a NaN gives the lowest.
    const double above_lowest = std::max(0.0, (value - centres[row]) * inverse_step - lowest + 0.5);
    return lowest + static_cast<int>(std::min<double>(above_lowest, highest - lowest));
  }

  [[nodiscard]] double value(std::size_t row, int residual) const {
    return centres[row] + residual * step;
  }
};

/// The step at which one more bit costs as much as it saves, for a given weight of squared error.
[[nodiscard]] double ideal_step(double weight);

/// The curve for which its residuals' bits, plus each row's squared miss times its weight, are
/// least.
[[nodiscard]] CurveCode fit_curve(std::span<const double> targets, std::span<const double> weights,
                                  int unit, bool thorough);

}  // namespace tarsus::detail
