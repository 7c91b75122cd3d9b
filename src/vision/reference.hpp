#pragma once

#include <optional>
#include <string>
#include <vector>

#include "vision/cone.hpp"
#include "vision/find/features.hpp"
#include "vision/plane.hpp"

namespace tarsus::detail::vision {

/// The pixels of a level that one cell of its texture map spans.
inline constexpr int kTextureCell = 8;
/// Texture under this is no better than a camera's noise.
inline constexpr int kLeastTexture = 8;

/// Larger targets are halved: no frame shows more of them.
inline constexpr int kMostTargetPixels = 1 << 20;

/// All that is learnt of a target. "Target" coordinates are pixels of its first level.
struct ImageTarget {
  Pyramid levels;
  /// For each level, a coarse map of its slopes: four times the mean of |dx| + |dy|.
  std::vector<GreyImage> texture;
  /// In target coordinates. Not whole if an image of an odd size was halved.
  Point size;
  /// The length, in a pose's unit, of one pixel.
  double pixel_length = 1;
  /// What it is wrapped round, unless it is flat.
  std::optional<Cone> wrapping;
  /// At most 65,535.
  Features features;
  std::string warning;

  [[nodiscard]] const Cone* cone() const { return wrapping ? &*wrapping : nullptr; }

  [[nodiscard]] bool contains(Point p) const {
    return p.x >= 0 && p.y >= 0 && p.x < size.x && p.y < size.y;
  }

  /// Requires contains(p).
  [[nodiscard]] int texture_at(std::size_t level, Point p) const {
    const Point cell = p * (1 / (kTextureCell * level_scale(level)));
    return texture[level].row(static_cast<int>(cell.y))[static_cast<int>(cell.x)];
  }
};

/// The levels and their texture. `opacities` is empty if the whole target counts.
[[nodiscard]] ImageTarget target_from_levels(Pyramid levels, const Pyramid& opacities);

/// One map of ImageTarget::texture.
[[nodiscard]] GreyImage map_texture(const GreyImage& level);

/// What will make the target track poorly, as a sentence; empty if nothing will.
/// Requires its levels and texture.
[[nodiscard]] std::string texture_warning(const ImageTarget& target);

/// The features of a target as cameras would see it from near and far, and from each side.
/// This is done once so that frames need only be described as they are, at whole octaves.
[[nodiscard]] Features describe_views(const ImageTarget& target);

}  // namespace tarsus::detail::vision
