#include "vision/follow/patch.hpp"

#include <optional>

#include "vision/kernels.hpp"
#include "vision/plane.hpp"

// Patch alignment for translation (Lucas and Kanade, 1981). The regression also has terms for gain,
// bias and blur, and the template is warped, not the frame.

namespace tarsus::detail::vision {
namespace {

using Verdict = PatchShift::Verdict;

constexpr int kMostWholeSteps = 3;
/// In grey levels squared.
constexpr double kLeastVariance = 4;
constexpr double kFaintVariance = 36;
/// The fraction of a tile's variance that the target must explain.
constexpr double kLeastExplained = 0.5;

/// Leaves in the later channels' moments only what `channel` does not explain.
void regress_out(Moments& sums, std::size_t channel) {
  // The ridge keeps a channel that is flat, or a copy of another, from explaining anything.
  const float inverse = 1 / (sums[channel][channel] + (channel == kOne ? 0.0F : 4.0F));
  for (std::size_t row = channel + 1; row < kChannels; ++row) {
    const float fraction = sums[channel][row] * inverse;
    for (std::size_t col = row; col < kChannels; ++col)
      sums[row][col] -= fraction * sums[channel][col];
  }
}

struct Regression {
  PatchShift patch;
  /// Whether the frame is at least not the negative of the target, so that a step may help.
  bool promising = false;
};

Regression regress(Moments& sums, int size) {
  const double count = sums[kOne][kOne];
  if (count < 0.4 * size * size) return {};
  const double mean_seen = 128 + sums[kOne][kSeen] / count;
  regress_out(sums, kOne);
  const double total = sums[kSeen][kSeen];
  constexpr double kSaturated = 250;
  if (sums[kExpected][kExpected] < kLeastVariance * count || mean_seen > kSaturated) return {};
  // A faint grain that the camera cannot make out does not speak against the target.
  const bool faint = std::max<double>(sums[kExpected][kExpected], total) < kFaintVariance * count;
  const Verdict otherwise = faint ? Verdict::kTextureless : Verdict::kMismatch;
  if (sums[kExpected][kSeen] <= 0) return {{otherwise}};

  for (const Channel channel : {kExpected, kExpectedXx, kExpectedXy, kExpectedYy}) {
    regress_out(sums, channel);
  }
  const Symmetric slopes{sums[kSeenX][kSeenX], sums[kSeenX][kSeenY], sums[kSeenY][kSeenY]};
  const Symmetric inverse =
      slopes.plus_identity(0.01 * count + 1e-3 * (slopes.xx + slopes.yy)).inverse();
  const Point pull{sums[kSeenX][kSeen], sums[kSeenY][kSeen]};
  const double unexplained = std::max(sums[kSeen][kSeen] - inverse.weigh(pull), 0.0);
  const double noise = unexplained / (count - int{kSeen}) + 0.25;
  const bool alike = noise * count < (1 - kLeastExplained) * total;
  return {{alike ? Verdict::kAligned : otherwise, inverse * pull * -1, inverse * noise}, true};
}

int whole_step(double shift) {
  constexpr double kLinearUpTo = 0.7;
  return static_cast<int>(shift > kLinearUpTo) - static_cast<int>(shift < -kLinearUpTo);
}

using Drawing = std::array<float, (kLargePatch + 2) * (kLargePatch + 2) + kSpareLanes>;

void draw_tile(const ImageTarget& target, const Homography& target_from_level, const Tile& tile,
               Drawing& out) {
  const Homography level_from_drawing = Homography::scaling(1, {tile.x - 1.0, tile.y - 1.0});
  render(target.levels, target_from_level * level_from_drawing, tile.size + 2, tile.size + 2,
         out.data());
}

}  // namespace

Bounds covered_area(const ImageTarget& target, const View& view, const GreyImage& level,
                    double scale) {
  const auto within = [&](Point at) {
    return Point{std::clamp(at.x / scale, 0.0, 1.0 * level.width()),
                 std::clamp(at.y / scale, 0.0, 1.0 * level.height())};
  };
  const Bounds area = view.covered_area(target.size);
  return {within(area.low), within(area.high)};
}

void Tiling::list_textured(const ImageTarget& target, const BackProjection& back,
                           const Bounds& area, const GreyImage& level, int size) {
  textured_.clear();
  const auto first = [&](double low, int length) {
    return static_cast<int>(low) / size * size + length % size / 2;
  };
  // The scale changes slowly, so one level of texture serves a row.
  for (int y = first(area.low.y, level.height()); y + size / 2.0 < area.high.y; y += size) {
    std::optional<std::size_t> detail;
    for (int x = first(area.low.x, level.width()); x + size / 2.0 < area.high.x; x += size) {
      Tile tile{x, y, size};
      const std::optional<Point> at = back(tile.centre());
      if (!at || !target.contains(*at)) continue;
      if (!detail) {
        const std::optional<Homography> near = back.around(tile.centre(), size);
        if (!near) continue;
        detail = level_for(target.levels, near->derivative(tile.centre()));
      }
      tile.texture = target.texture_at(*detail, *at);
      if (tile.texture >= kLeastTexture) textured_.push_back(tile);
    }
  }
}

std::span<const Tile> Tiling::choose(const ImageTarget& target, const View& view,
                                     const GreyImage& level, double scale, int budget) {
  const BackProjection back(view, scale);
  const Bounds area = covered_area(target, view, level, scale);
  // Large tiles are surer and cheaper by the pixel, but a vote needs numbers.
  constexpr std::size_t kEnoughLargeTiles = 40;
  int size = kLargePatch;
  list_textured(target, back, area, level, size);
  if (textured_.size() < kEnoughLargeTiles) {
    size = kSmallPatch;
    list_textured(target, back, area, level, size);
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

PatchShift measure_patch(const ImageTarget& target, const Homography& target_from_level,
                         const GreyImage& level, const Tile& tile) {
  Drawing expected;
  draw_tile(target, target_from_level, tile, expected);

  // The regression is linear, so walk by whole pixels until what is left is a fraction.
  int x = 0;
  int y = 0;
  for (int steps = 0;; ++steps) {
    Moments sums;
    kernels().moments(expected.data(), tile.size, level, tile.x + x, tile.y + y, sums);
    auto [patch, promising] = regress(sums, tile.size);
    const int step_x = whole_step(patch.shift.x);
    const int step_y = whole_step(patch.shift.y);
    if (!promising || (step_x == 0 && step_y == 0) || steps == kMostWholeSteps) {
      patch.shift = patch.shift + Point{1.0 * x, 1.0 * y};
      return patch;
    }
    x += step_x;
    y += step_y;
  }
}

double misfit(const PatchLikeness& tile, double light) {
  // Blur may take much of the contrast, but not all.
  const double missing =
      0.4 * light * std::sqrt(tile.expected_variance) - std::sqrt(tile.seen_variance);
  return tile.unexplained + square(std::max(missing, 0.0));
}

bool is_shown(const PatchLikeness& tile, double light) {
  constexpr double kPlain = 36;
  if (tile.expected_variance > kPlain) return tile.unexplained < 0.25 * tile.seen_variance;
  return tile.seen_variance < 2 * kPlain && std::abs(std::min(light * tile.expected_mean, 255.0) -
                                                     tile.seen_mean) < 0.1 * tile.seen_mean;
}

std::optional<PatchLikeness> compare_patch(const ImageTarget& target,
                                           const Homography& target_from_level,
                                           const GreyImage& level, const Tile& tile) {
  Drawing expected;
  draw_tile(target, target_from_level, tile, expected);
  Moments sums;
  kernels().moments(expected.data(), tile.size, level, tile.x, tile.y, sums);
  const double count = sums[kOne][kOne];
  if (count < 0.4 * tile.size * tile.size) return std::nullopt;
  PatchLikeness likeness{128 + sums[kOne][kSeen] / count, 128 + sums[kOne][kExpected] / count};
  regress_out(sums, kOne);
  likeness.seen_variance = sums[kSeen][kSeen] / count;
  likeness.expected_variance = sums[kExpected][kExpected] / count;
  if (sums[kExpected][kSeen] > 0) {
    for (const Channel channel : {kExpected, kExpectedXx, kExpectedXy, kExpectedYy, kSeenX, kSeenY})
      regress_out(sums, channel);
  }
  likeness.unexplained = sums[kSeen][kSeen] / count;
  return likeness;
}

}  // namespace tarsus::detail::vision
