#pragma once

#include <span>

namespace tarsus::detail {

/// The sine and the cosine of half of each angle, as a quaternion wants them; exact at each half
/// turn. Several times as quick as sin_cos. Requires finite angles, and room for each in the
/// others.
void sin_cos_of_half_degrees(std::span<const double> degrees, std::span<double> sines,
                             std::span<double> cosines) noexcept;

}  // namespace tarsus::detail
