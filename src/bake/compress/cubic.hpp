#pragma once

#include <array>
#include <cstddef>

#include "anim/codec.hpp"

namespace tarsus::detail {

inline constexpr std::size_t kTerms = 4;

/// A number for each row of a segment. Those past its last row are 0.
template <class T>
using PerRow = std::array<T, kWindowRows>;

/// Least-squares fitting of the codec's cubic to a segment of one length.
struct CubicTable {
  /// Each term's value at each row, as the decoder has it.
  std::array<PerRow<double>, kTerms> basis{};
  std::array<PerRow<float>, kTerms> basis_floats{};
  /// A coefficient is the sum of these times the rows' values. Terms past the row count get 0.
  std::array<PerRow<double>, kTerms> fit{};
  /// [high][low]: how much of a lower term best stands in for one unit of a higher.
  std::array<std::array<double, kTerms>, kTerms> stand_in{};
};

/// Requires 1 <= row_count <= kWindowRows.
[[nodiscard]] const CubicTable& cubic_table(std::size_t row_count);

}  // namespace tarsus::detail
