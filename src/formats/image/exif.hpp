#pragma once

#include "tarsus/formats/image.hpp"

namespace tarsus::detail {

/// The Exif orientation of a JPEG file, from 1 to 8. It is 1, upright, if the file does not say.
[[nodiscard]] int exif_orientation(Bytes jpeg) noexcept;

/// The image as it is meant to be seen.
[[nodiscard]] Image turned_upright(Image stored, int orientation);

}  // namespace tarsus::detail
