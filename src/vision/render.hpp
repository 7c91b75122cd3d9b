#pragma once

#include "vision/geometry.hpp"
#include "vision/plane.hpp"

namespace tarsus::detail::vision {

/// The level of `picture` whose pixels best match those of a view, where one pixel of that view
/// spans `footprint` of the first level.
[[nodiscard]] std::size_t level_for(const Pyramid& picture, const Linear& footprint);

/// Draws `picture` as a view shows it, filtered for its scale and slant at the view's middle.
/// Writes packed rows and up to kSpareLanes more values, with NaN where there is no picture.
/// Requires columns >= 8.
void render(const Pyramid& picture, const Homography& picture_from_view, int columns, int rows,
            float* out);

}  // namespace tarsus::detail::vision
