#pragma once

#include <span>
#include <vector>

#include "vision/reference.hpp"

namespace tarsus::detail::vision {

/// A square of one level of the frame.
struct Tile {
  int x = 0;
  int y = 0;
  int size = 0;
  /// The picture's texture there.
  int texture = 0;

  [[nodiscard]] Point centre() const { return {x + size / 2.0, y + size / 2.0}; }
};

/// Chooses where to compare the frame with the picture. Tiles lie on a grid that is fixed in the
/// frame, so at rest the same pixels are used each time, and the choice adds no jitter.
class Tiling {
 public:
  /// Up to about `budget` tiles, spread over the picture and where its texture is best.
  /// Valid until the next call.
  [[nodiscard]] std::span<const Tile> choose(const Reference& picture,
                                             const Homography& picture_from_level,
                                             const Plane& level, int budget);

 private:
  void list_textured(const Reference& picture, const Homography& picture_from_level,
                     const Plane& level, int size);

  std::vector<Tile> textured_;
  std::vector<Tile> chosen_;
};

/// The upright part of a `width` by `height` image that the picture may cover.
[[nodiscard]] Bounds covered_area(const Reference& picture, const Homography& image_from_picture,
                                  int width, int height);

}  // namespace tarsus::detail::vision
