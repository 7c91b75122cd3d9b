#pragma once

#include <array>
#include <cstddef>

#include "tarsus/core/euler.hpp"

namespace tarsus::bvh {

/// The axes of an order that has three different ones, as indices.
[[nodiscard]] std::array<std::size_t, 3> axes_of(EulerOrder order) noexcept;

/// Of all the Euler angles that make `rotation`, those nearest to `before`, in radians. So a curve
/// of them neither wraps at half a turn, nor flips where the middle angle passes a quarter.
[[nodiscard]] std::array<double, 3> nearest_angles(EulerOrder order, Quatd rotation,
                                                   const std::array<double, 3>& before) noexcept;

}  // namespace tarsus::bvh
