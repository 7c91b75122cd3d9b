#include "vision/plane.hpp"

#include <algorithm>
#include <cstring>
#include <string>

#include "vision/kernels.hpp"

namespace tarsus::detail::vision {
namespace {

std::size_t row_bytes(const ImageView& image) {
  return static_cast<std::size_t>(image.width) * static_cast<std::size_t>(image.format);
}

/// Samples further apart than this, in pixels of their level, alias.
constexpr double kWidestStep = 1.5;
constexpr int kMostTaps = 4;

}  // namespace

std::size_t stride_of(const ImageView& image) {
  return image.stride != 0 ? image.stride : row_bytes(image);
}

void GreyImage::resize(int width, int height) {
  constexpr int kWidestVector = 32;
  width_ = width;
  height_ = height;
  stride_ = width + 2 * kMargin + kWidestVector;
  bytes_.resize(static_cast<std::size_t>(stride_ * (height + 2 * kMargin)));
}

void GreyImage::fill_margin() {
  for (int y = 0; y < height_; ++y) {
    std::uint8_t* const pixels = row(y);
    std::memset(pixels - kMargin, pixels[0], kMargin);
    std::memset(pixels + width_, pixels[width_ - 1], kMargin);
  }
  const auto size = static_cast<std::size_t>(stride_);
  for (int y = 1; y <= kMargin; ++y) {
    std::memcpy(row(-y) - kMargin, row(0) - kMargin, size);
    std::memcpy(row(height_ - 1 + y) - kMargin, row(height_ - 1) - kMargin, size);
  }
}

Result<void> check_view(const ImageView& image) {
  const auto refuse = [&](const std::string& why) {
    return failure(ErrorCode::kInvalidArgument, "an image of " + std::to_string(image.width) +
                                                    " x " + std::to_string(image.height) +
                                                    " pixels " + why);
  };
  if (std::min(image.width, image.height) < 1) return refuse("is empty");
  if (std::max(image.width, image.height) > kMaxImageSide) {
    return refuse("is past the limit of " + std::to_string(kMaxImageSide) + " on a side");
  }
  const std::size_t stride = stride_of(image);
  const std::size_t size = image.bytes.size();
  if (stride < row_bytes(image) || size < row_bytes(image) ||
      (size - row_bytes(image)) / stride < static_cast<std::size_t>(image.height - 1)) {
    return refuse("does not fit in " + std::to_string(size) + " bytes, at " +
                  std::to_string(stride) + " a row");
  }
  return {};
}

void copy_as_grey(const ImageView& image, GreyImage& grey) {
  grey.resize(image.width, image.height);
  for (int y = 0; y < image.height; ++y) {
    const std::uint8_t* const source = &image.bytes[y * stride_of(image)];
    if (image.format == PixelFormat::kGrey) {
      std::memcpy(grey.row(y), source, row_bytes(image));
    } else {
      kernels().rgba_to_grey(source, image.width, grey.row(y));
    }
  }
  grey.fill_margin();
}

void halve(const GreyImage& plane, GreyImage& half) {
  half.resize(std::max(plane.width() / 2, 1), std::max(plane.height() / 2, 1));
  kernels().halve(plane, half);
  half.fill_margin();
}

void build_levels(Pyramid& pyramid) {
  const int shorter = std::min(pyramid[0].width(), pyramid[0].height());
  std::size_t count = 1;
  while (shorter >> count >= 8) ++count;
  pyramid.resize(count);
  for (std::size_t level = 1; level < count; ++level) halve(pyramid[level - 1], pyramid[level]);
}

std::size_t level_for(const Pyramid& target, const Linear& footprint) {
  const double longest = std::sqrt(footprint.gram().largest_eigenvalue());
  const double shortest = std::abs(footprint.determinant()) / longest;
  const double step = std::max(shortest, longest / kMostTaps);
  std::size_t level = 0;
  while (level + 1 < target.size() && step > kWidestStep * level_scale(level)) ++level;
  return level;
}

void render(const Pyramid& target, const Homography& target_from_view, int columns, int rows,
            float* out) {
  const Linear footprint = target_from_view.derivative({columns / 2.0, rows / 2.0});
  const std::size_t level = level_for(target, footprint);
  const double shrink = 1 / level_scale(level);
  const Homography plane_from_output = Homography::scaling(shrink, {-0.5, -0.5}) *
                                       target_from_view * Homography::scaling(1, {0.5, 0.5});

  // A slanted view's pixel is long in the target: spread some samples along it.
  const Point along = footprint * footprint.gram().major_axis() * shrink;
  Resampling how{cast<float>(plane_from_output.matrix)};
  while (how.taps < kMostTaps && squared_length(along) > square(kWidestStep * how.taps)) ++how.taps;
  how.step_x = static_cast<float>(along.x / how.taps);
  how.step_y = static_cast<float>(along.y / how.taps);
  kernels().resample(target[level], how, columns, rows, out);
}

}  // namespace tarsus::detail::vision
