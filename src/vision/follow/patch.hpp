#pragma once

#include <cstdint>

#include "vision/follow/tiling.hpp"

namespace tarsus::detail::vision {

struct PatchShift {
  enum class Verdict : std::uint8_t {
    kTextureless,  ///< There is too little here to say anything.
    kMismatch,     ///< The frame shows something else.
    kAligned,      ///< The frame shows the picture, moved by `shift`.
  };

  Verdict verdict = Verdict::kTextureless;
  /// In pixels of the level.
  Point shift;
  Symmetric covariance;
};

/// Measures how far one tile of the frame is from where the picture is expected.
///
/// The picture is drawn on the frame's own grid, so the frame is never interpolated. One regression
/// then explains the tile by an offset, the drawing, its three second derivatives and a shift. The
/// first two absorb the light, and the next three any blur, whichever way it runs.
[[nodiscard]] PatchShift measure_patch(const Reference& picture,
                                       const Homography& picture_from_level, const Plane& level,
                                       const Tile& tile);

}  // namespace tarsus::detail::vision
