#pragma once

#include <array>
#include <cstddef>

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

}  // namespace tarsus::detail
