#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "vision/reference.hpp"
#include "vision/view.hpp"

namespace tarsus::detail::vision {

/// A square of one level of the frame.
struct Tile {
  int x = 0;
  int y = 0;
  int size = 0;
  /// The target's texture there.
  int texture = 0;

  [[nodiscard]] Point centre() const { return {x + size / 2.0, y + size / 2.0}; }
};

/// Chooses where to compare the frame with the target. Tiles lie on a grid that is fixed in the
/// frame, so at rest the same pixels are used each time, and the choice adds no jitter.
class Tiling {
 public:
  /// Up to about `budget` tiles, spread over the target and where its texture is best.
  /// Valid until the next call.
  [[nodiscard]] std::span<const Tile> choose(const ImageTarget& target, const View& view,
                                             const GreyImage& level, double scale, int budget);

 private:
  void list_textured(const ImageTarget& target, const BackProjection& back, const Bounds& area,
                     const GreyImage& level, int size);

  std::vector<Tile> textured_;
  std::vector<Tile> chosen_;
};

/// The upright part of a level of the frame that the target may cover.
[[nodiscard]] Bounds covered_area(const ImageTarget& target, const View& view,
                                  const GreyImage& level, double scale);

struct PatchShift {
  enum class Verdict : std::uint8_t {
    kTextureless,  ///< There is too little here to say anything.
    kMismatch,     ///< The frame shows something else.
    kAligned,      ///< The frame shows the target, moved by `shift`.
  };

  Verdict verdict = Verdict::kTextureless;
  /// In pixels of the level.
  Point shift;
  Symmetric covariance;
};

/// Measures how far one tile of the frame is from where the target is expected.
///
/// The target is drawn on the frame's own grid, so the frame is never interpolated. One regression
/// then explains the tile by an offset, the drawing, its three second derivatives and a shift. The
/// first two absorb the light, and the next three any blur, whichever way it runs.
[[nodiscard]] PatchShift measure_patch(const ImageTarget& target,
                                       const Homography& target_from_level, const GreyImage& level,
                                       const Tile& tile);

/// One tile of the frame beside the target where it is expected, in grey levels and their squares.
struct PatchLikeness {
  double seen_mean = 0;
  double expected_mean = 0;
  double seen_variance = 0;
  double expected_variance = 0;
  /// What the same regression leaves of `seen_variance`.
  double unexplained = 0;
};

/// How badly a tile fits, if the print has `light` times the target's grey levels.
[[nodiscard]] double misfit(const PatchLikeness& tile, double light);

/// Whether the tile shows the target, and not something in front of it.
[[nodiscard]] bool is_shown(const PatchLikeness& tile, double light);

/// Empty if much of the tile is not on the target.
[[nodiscard]] std::optional<PatchLikeness> compare_patch(const ImageTarget& target,
                                                         const Homography& target_from_level,
                                                         const GreyImage& level, const Tile& tile);

}  // namespace tarsus::detail::vision
