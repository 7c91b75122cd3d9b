#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tarsus/core/result.hpp"
#include "tarsus/vision/image_view.hpp"
#include "vision/geometry.hpp"

namespace tarsus::detail::vision {

/// Grey pixels inside a margin, which lets kernels run over the edges without a check.
class GreyImage {
 public:
  static constexpr int kMargin = 16;

  /// Leaves the pixels unspecified.
  void resize(int width, int height);
  /// Repeats the outermost pixels across the margin.
  void fill_margin();

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }
  [[nodiscard]] std::ptrdiff_t stride() const { return stride_; }
  [[nodiscard]] std::uint8_t* row(int y) { return bytes_.data() + start_of(y); }
  [[nodiscard]] const std::uint8_t* row(int y) const { return bytes_.data() + start_of(y); }

 private:
  [[nodiscard]] std::ptrdiff_t start_of(int y) const { return (y + kMargin) * stride_ + kMargin; }

  std::vector<std::uint8_t> bytes_;
  int width_ = 0;
  int height_ = 0;
  std::ptrdiff_t stride_ = 0;
};

/// An image, then each half of the one before. A point's coordinates halve exactly.
using Pyramid = std::vector<GreyImage>;

/// The pixels of the first level that span one of this level.
[[nodiscard]] constexpr double level_scale(std::size_t level) { return 1U << level; }

/// The bytes from one row to the next.
[[nodiscard]] std::size_t stride_of(const ImageView& image);

/// Fails with kInvalidArgument unless the view's bytes hold its size.
[[nodiscard]] Result<void> check_view(const ImageView& image);

void copy_as_grey(const ImageView& image, GreyImage& grey);
void halve(const GreyImage& plane, GreyImage& half);

/// Makes the other levels from the first, down to about eight pixels on the shorter side.
void build_levels(Pyramid& pyramid);

/// The level of `target` whose pixels best match those of a view, where one pixel of that view
/// spans `footprint` of the first level.
[[nodiscard]] std::size_t level_for(const Pyramid& target, const Linear& footprint);

/// Draws `target` as a view shows it, filtered for its scale and slant at the view's middle.
/// Writes packed rows and up to kSpareLanes more values, with NaN where there is no target.
/// Requires columns >= 8.
void render(const Pyramid& target, const Homography& target_from_view, int columns, int rows,
            float* out);

}  // namespace tarsus::detail::vision
