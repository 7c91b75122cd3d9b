#include "vision/render.hpp"

#include "vision/kernels.hpp"

namespace tarsus::detail::vision {
namespace {

/// Samples further apart than this, in pixels of their level, alias.
constexpr double kWidestStep = 1.5;
constexpr int kMostTaps = 4;

}  // namespace

std::size_t level_for(const Pyramid& picture, const Linear& footprint) {
  const double longest = std::sqrt(footprint.gram().largest_eigenvalue());
  const double shortest = std::abs(footprint.determinant()) / longest;
  const double step = std::max(shortest, longest / kMostTaps);
  std::size_t level = 0;
  while (level + 1 < picture.size() && step > kWidestStep * level_scale(level)) ++level;
  return level;
}

void render(const Pyramid& picture, const Homography& picture_from_view, int columns, int rows,
            float* out) {
  const Linear footprint = picture_from_view.derivative({columns / 2.0, rows / 2.0});
  const std::size_t level = level_for(picture, footprint);
  const double shrink = 1 / level_scale(level);
  const Homography plane_from_output = Homography::scaling(shrink, {-0.5, -0.5}) *
                                       picture_from_view * Homography::scaling(1, {0.5, 0.5});

  // A slanted view's pixel is long in the picture: spread some samples along it.
  const Point along = footprint * footprint.gram().major_axis() * shrink;
  Resampling how{cast<float>(plane_from_output.matrix)};
  while (how.taps < kMostTaps && squared_length(along) > square(kWidestStep * how.taps)) ++how.taps;
  how.step_x = static_cast<float>(along.x / how.taps);
  how.step_y = static_cast<float>(along.y / how.taps);
  kernels().resample(picture[level], how, columns, rows, out);
}

}  // namespace tarsus::detail::vision
