#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "bake/compress/curve_fit.hpp"

namespace tarsus::detail {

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
