#pragma once

#include "tarsus/formats/image.hpp"
#include "tarsus/vision/tracker.hpp"

namespace tarsus {

/// Draws a print's outline or the body that it is on, the patches that matched, and its axes in
/// red, green and blue.
void draw_sighting(const Sighting& sighting, const Picture& picture, const Lens& lens,
                   Image& frame);

}  // namespace tarsus
