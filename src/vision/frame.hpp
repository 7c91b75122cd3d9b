#pragma once

#include <vector>

#include "tarsus/vision/lens.hpp"
#include "vision/plane.hpp"

namespace tarsus::detail::vision {

/// A camera's frames as a pinhole camera would have seen them, with no distortion and not mirrored.
class PinholeFrame {
 public:
  /// Requires the same lens each time if it distorts. Returns whether the size is as it was.
  bool take(const ImageView& image, const Lens& lens);

  [[nodiscard]] const Pyramid& levels() const { return levels_; }
  /// The pinhole camera that goes with the frame's own lens.
  [[nodiscard]] Lens pinhole(const Lens& lens) const;
  /// Where a point of levels() is in the frame as it was given.
  [[nodiscard]] Point as_given(Point at, const Lens& lens) const;

 private:
  /// Where a pixel comes from, with its fractions in 256ths. An offset under 0 is outside.
  struct Source {
    std::int32_t offset = -1;
    std::uint8_t right = 0;
    std::uint8_t down = 0;
  };

  void map_sources(const Lens& lens);

  Pyramid levels_ = Pyramid(1);
  int width_ = 0;
  int height_ = 0;
  /// These are only for a lens that distorts.
  GreyImage given_;
  std::vector<Source> sources_;
  Point centre_;
};

/// Left to right.
void flip(GreyImage& image);

}  // namespace tarsus::detail::vision
