#include "vision/follow/tiling.hpp"

#include <optional>

#include "vision/kernels.hpp"
#include "vision/render.hpp"

namespace tarsus::detail::vision {

Bounds covered_area(const Reference& picture, const Homography& image_from_picture, int width,
                    int height) {
  const Point limit{static_cast<double>(width), static_cast<double>(height)};
  Bounds area;
  for (const Point corner : rectangle({}, picture.size)) {
    const Point at = image_from_picture(corner);
    if (!(image_from_picture.depth(corner) > 0) || !std::isfinite(at.x + at.y)) return {{}, limit};
    area.add({std::clamp(at.x, 0.0, limit.x), std::clamp(at.y, 0.0, limit.y)});
  }
  return area;
}

void Tiling::list_textured(const Reference& picture, const Homography& picture_from_level,
                           const Plane& level, int size) {
  textured_.clear();
  const Bounds area =
      covered_area(picture, picture_from_level.inverse(), level.width(), level.height());
  const auto first = [&](double low, int length) {
    return static_cast<int>(low) / size * size + length % size / 2;
  };
  // The scale changes slowly, so one level of texture serves a row.
  for (int y = first(area.low.y, level.height()); y + size / 2.0 < area.high.y; y += size) {
    std::optional<std::size_t> detail;
    for (int x = first(area.low.x, level.width()); x + size / 2.0 < area.high.x; x += size) {
      Tile tile{x, y, size};
      const Point at = picture_from_level(tile.centre());
      if (!(picture_from_level.depth(tile.centre()) > 0) || !picture.contains(at)) continue;
      if (!detail) detail = level_for(picture.levels, picture_from_level.derivative(tile.centre()));
      tile.texture = picture.texture_at(*detail, at);
      if (tile.texture >= kLeastTexture) textured_.push_back(tile);
    }
  }
}

std::span<const Tile> Tiling::choose(const Reference& picture, const Homography& picture_from_level,
                                     const Plane& level, int budget) {
  // Large tiles are surer and cheaper by the pixel, but a vote needs numbers.
  constexpr std::size_t kEnoughLargeTiles = 40;
  int size = kLargePatch;
  list_textured(picture, picture_from_level, level, size);
  if (textured_.size() < kEnoughLargeTiles) {
    size = kSmallPatch;
    list_textured(picture, picture_from_level, level, size);
  }

  int cell = size;
  while (static_cast<double>(textured_.size()) > budget * square(1.0 * cell / size))
    cell += size / 4;
  if (cell == size) return textured_;
  const int columns = level.width() / cell + 1;
  chosen_.assign(static_cast<std::size_t>(columns) * (level.height() / cell + 1), {});
  for (const Tile& tile : textured_) {
    Tile& best = chosen_[tile.y / cell * columns + tile.x / cell];
    if (tile.texture > best.texture) best = tile;
  }
  std::erase_if(chosen_, [](const Tile& tile) { return tile.size == 0; });
  return chosen_;
}

}  // namespace tarsus::detail::vision
