#pragma once

#include <cstdint>
#include <vector>

#include "vision/geometry.hpp"
#include "vision/kernels.hpp"

namespace tarsus::detail::vision {

/// A corner's position and affine frame. Floats, since a target has thousands.
class Keypoint {
 public:
  Keypoint(Point at, const Linear& axes)
      : values_{static_cast<float>(at.x),     static_cast<float>(at.y),
                static_cast<float>(axes.x.x), static_cast<float>(axes.x.y),
                static_cast<float>(axes.y.x), static_cast<float>(axes.y.y)} {}

  [[nodiscard]] Point at() const { return {values_[0], values_[1]}; }
  /// One pixel along each axis of the descriptor.
  [[nodiscard]] Linear axes() const { return {{values_[2], values_[3]}, {values_[4], values_[5]}}; }

 private:
  std::array<float, 6> values_;
};

/// The two lists run in step.
struct Features {
  std::vector<Descriptor> descriptors;
  std::vector<Keypoint> keypoints;
};

/// Finds and describes corners, and keeps its buffers between images.
class FeatureDetector {
 public:
  /// The corners of `image`, which the caller may thin out before calling describe().
  std::vector<Corner>& detect(const GreyImage& image);

  /// Appends the strongest corner in each square of `spacing` pixels, so that faint parts of an
  /// image have features too. They are placed through `placed_from_image`, which is affine.
  /// Returns those corners.
  std::span<const Corner> describe(int spacing, const Homography& placed_from_image,
                                   Features& features);

 private:
  GreyImage smoothed_;
  std::vector<float> scratch_;
  std::vector<Corner> corners_;
  std::vector<Corner> strongest_;
};

}  // namespace tarsus::detail::vision
