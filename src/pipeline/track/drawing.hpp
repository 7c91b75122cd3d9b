#pragma once

#include "tarsus/formats/image.hpp"
#include "tarsus/vision/tracker.hpp"

namespace tarsus::detail {

/// Draws a found picture's outline, the patches that matched, and its axes in red, green and blue.
void draw_sighting(const Sighting& sighting, const Lens& lens, double axis_length, Image& frame);

}  // namespace tarsus::detail
