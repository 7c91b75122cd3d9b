#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "bake/compress/rows.hpp"

namespace tarsus::detail {

/// Cuts a window into the segments that promise the fewest bits, and returns their lengths.
/// `steps` has the step that each channel is expected to need. Cuts fall on multiples of `spacing`,
/// on steps, and on the window's sharpest jump.
[[nodiscard]] std::vector<std::size_t> choose_segments(const Layout& layout,
                                                       std::span<const Row> rows,
                                                       std::span<const double> steps,
                                                       std::size_t spacing);

}  // namespace tarsus::detail
