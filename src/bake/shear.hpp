#pragma once

#include <cmath>
#include <cstddef>

#include "tarsus/core/matrix.hpp"

namespace tarsus::detail {

/// Whether the matrix's axes are further from right angles than rounding would leave them, so that
/// no translation, rotation and scale make it.
[[nodiscard]] inline bool is_sheared(const Mat4d& matrix) noexcept {
  const auto leans = [&](std::size_t a, std::size_t b) {
    return std::abs(dot(normalized(matrix.column(a)), normalized(matrix.column(b)))) > 1e-4;
  };
  return leans(0, 1) || leans(1, 2) || leans(2, 0);
}

}  // namespace tarsus::detail
