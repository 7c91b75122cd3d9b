#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// Image coordinates run right and down from the top-left corner of the top-left pixel, whose centre
// is therefore (0.5, 0.5).

namespace tarsus {

/// Each value is the number of bytes in a pixel.
enum class PixelFormat : std::uint8_t { kGrey = 1, kRgba = 4 };

/// Pixels that someone else owns, row by row from the top.
struct ImageView {
  std::span<const std::uint8_t> bytes;
  int width = 0;
  int height = 0;
  PixelFormat format = PixelFormat::kGrey;
  /// Bytes from one row to the next, or 0 if the rows are packed.
  std::size_t stride = 0;
};

/// The most pixels along a side of a picture or a frame.
inline constexpr int kMaxImageSide = 16384;

/// A point of an image, in pixels.
struct ImagePoint {
  double x = 0;
  double y = 0;

  friend constexpr ImagePoint operator+(ImagePoint a, ImagePoint b) noexcept {
    return {a.x + b.x, a.y + b.y};
  }
  friend constexpr ImagePoint operator-(ImagePoint a, ImagePoint b) noexcept {
    return {a.x - b.x, a.y - b.y};
  }
  friend constexpr ImagePoint operator*(ImagePoint a, double s) noexcept {
    return {a.x * s, a.y * s};
  }
};

}  // namespace tarsus
