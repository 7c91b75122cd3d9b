#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tarsus/anim/codec2.hpp"

namespace tarsus::detail {

using codec2::kTerms;

/// A number for each row of a segment. Those past its last row are 0.
template <class T>
using PerRow = std::array<T, kWindowRows>;

/// Least-squares fitting of the codec's quartic to a segment of one length.
struct PolynomialTable {
  /// Each term's value at each row, as the decoder has it: in units for the first, and in ranges
  /// for the others.
  std::array<PerRow<double>, kTerms> basis{};
  std::array<PerRow<float>, kTerms> basis_floats{};
  /// A coefficient is the sum of these times the rows' values. Terms past the row count get 0.
  std::array<PerRow<double>, kTerms> fit{};
  /// [high][low]: how much of a lower term best stands in for one unit of a higher.
  std::array<std::array<double, kTerms>, kTerms> stand_in{};
};

/// The most that a coefficient can be, and one more than that upwards.
constexpr int term_limit(std::size_t term) { return 1 << (codec2::kTermBits[term] - 1); }

/// Requires 1 <= row_count <= kWindowRows.
[[nodiscard]] const PolynomialTable& polynomial_table(std::size_t row_count);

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

/// An encoded segment, with its channels in the layout's order.
struct Segment {
  std::size_t row_count = 0;
  std::vector<CurveCode> curves;
  /// Row by row.
  std::vector<std::int16_t> residuals;
  /// The most that a track is off, from the row before the segment to the row after.
  double track_error = 0;
};

}  // namespace tarsus::detail
