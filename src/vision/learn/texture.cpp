#include "vision/reference.hpp"

#include <cstdlib>
#include <cstring>

namespace tarsus::detail::vision {
namespace {

/// The level that is about as large as the target will be in a frame.
const GreyImage& typical_level(const ImageTarget& target) {
  constexpr int kMostPixels = 360 * 360;
  for (const GreyImage& level : target.levels) {
    if (level.width() * level.height() <= kMostPixels) return level;
  }
  return target.levels.back();
}

/// The grey levels from the darkest to the lightest, leaving out a few specks of each.
int tonal_range(const GreyImage& level) {
  std::array<int, 256> counts{};
  for (int y = 0; y < level.height(); ++y) {
    for (int x = 0; x < level.width(); ++x) ++counts[level.row(y)[x]];
  }
  const int specks = (level.width() * level.height() - counts[kAbsent]) / 200;
  int darkest = 1;
  int lightest = 255;
  for (int left = specks; darkest < lightest && (left -= counts[darkest]) >= 0;) ++darkest;
  for (int left = specks; darkest < lightest && (left -= counts[lightest]) >= 0;) --lightest;
  return lightest - darkest;
}

bool touches_absent(const GreyImage& level, const Corner& corner) {
  constexpr int kReach = 4;
  for (int y = corner.y - kReach; y <= corner.y + kReach; ++y) {
    if (std::memchr(level.row(y) + corner.x - kReach, kAbsent, 2 * kReach + 1) != nullptr)
      return true;
  }
  return false;
}

/// The percentage of the target that is in a cell of a coarse grid with a clear corner.
int percent_with_corners(const GreyImage& level, std::span<const Corner> corners) {
  constexpr int kGrid = 6;
  std::array<bool, kGrid * kGrid> has_corner{};
  const auto cell = [&](int x, int y) {
    return y * kGrid / level.height() * kGrid + x * kGrid / level.width();
  };
  for (const Corner& corner : corners) has_corner[cell(corner.x, corner.y)] = true;
  int present = 0;
  int served = 0;
  for (int y = 0; y < level.height(); y += 2) {
    for (int x = 0; x < level.width(); x += 2) {
      if (level.row(y)[x] == kAbsent) continue;
      ++present;
      served += has_corner[cell(x, y)] ? 1 : 0;
    }
  }
  return 100 * served / std::max(present, 1);
}

/// The percentage of corners that have a twin elsewhere in the target.
int percent_repeated(const Features& features) {
  constexpr int kTwinBits = 12;
  const std::size_t count = features.descriptors.size();
  std::vector<const Descriptor*> every(count);
  std::vector<std::uint16_t> distances(count);
  for (std::size_t i = 0; i < count; ++i) every[i] = &features.descriptors[i];
  std::size_t repeated = 0;
  for (const Descriptor& bits : features.descriptors) {
    kernels().distances(bits, every, distances.data());
    repeated += std::ranges::count_if(distances, [](int d) { return d <= kTwinBits; }) > 1 ? 1 : 0;
  }
  return static_cast<int>(100 * repeated / count);
}

}  // namespace

GreyImage map_texture(const GreyImage& level) {
  GreyImage slopes;
  slopes.resize(level.width(), level.height());
  const int width = level.width();
  for (int y = 0; y < level.height(); ++y) {
    const std::uint8_t* const above = level.row(y - 1);
    const std::uint8_t* const here = level.row(y);
    const std::uint8_t* const below = level.row(y + 1);
    std::uint8_t* const out = slopes.row(y);
    for (int x = 0; x < width; ++x) {
      const int slope = std::abs(here[x + 1] - here[x - 1]) + std::abs(below[x] - above[x]);
      const int darkest =
          std::min(std::min(here[x + 1], here[x - 1]), std::min(below[x], above[x]));
      out[x] = static_cast<std::uint8_t>(darkest == kAbsent ? 0 : std::min(2 * slope, 255));
    }
  }
  slopes.fill_margin();
  for (int cell = 1; cell < kTextureCell; cell *= 2) {
    GreyImage half;
    halve(slopes, half);
    slopes = std::move(half);
  }
  return slopes;
}

std::string texture_warning(const ImageTarget& target) {
  constexpr double kNarrowest = 12;
  const double proportion = std::max(target.size.x / target.size.y, target.size.y / target.size.x);
  if (proportion > kNarrowest) {
    return "the picture is " + std::to_string(static_cast<int>(std::nearbyint(proportion))) +
           " times as long as it is wide, so a frame that holds all of it shows too little to "
           "find. Use a part of it";
  }
  const GreyImage& level = typical_level(target);
  if (const int range = tonal_range(level); range < 40) {
    return "the picture is faint: its tones span " + std::to_string(range) +
           " grey levels of 255, and colour is not used. Raise its contrast";
  }

  constexpr float kClearCorner = 200;
  FeatureDetector detector;
  std::vector<Corner>& corners = detector.detect(level);
  std::erase_if(corners, [&](const Corner& corner) {
    return corner.strength < kClearCorner || touches_absent(level, corner);
  });
  Features features;
  detector.describe(8, {}, features);
  if (features.keypoints.size() < 40) {
    return "the picture has too little texture: " + std::to_string(features.keypoints.size()) +
           " clear corners, where 40 are needed. Plain areas, gradients and long lines give none;"
           " add detail";
  }
  if (const int percent = percent_with_corners(level, corners); percent < 40) {
    return "the picture's detail lies in only " + std::to_string(percent) +
           "% of it, so its far parts will shake. Crop it, or spread detail out to its edges";
  }
  if (const int percent = percent_repeated(features); percent > 70) {
    return "the picture repeats itself: " + std::to_string(percent) +
           "% of its corners have a twin, so it may be found in the wrong place. Break the pattern";
  }
  return {};
}

}  // namespace tarsus::detail::vision
