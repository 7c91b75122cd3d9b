#include "vision/find/features.hpp"

// Oriented binary features, in the manner of ORB (Rublee and others, 2011), but on Noble's corners
// and with a spiral of samples.

namespace tarsus::detail::vision {

std::vector<Corner>& FeatureDetector::detect(const GreyImage& image) {
  // About the strength of the corners in noise of three grey levels.
  constexpr float kLeastStrength = 30;
  smoothed_.resize(image.width(), image.height());
  kernels().smooth(image, smoothed_);
  smoothed_.fill_margin();
  corners_.clear();
  kernels().find_corners(smoothed_, kLeastStrength, scratch_, corners_);
  return corners_;
}

std::span<const Corner> FeatureDetector::describe(int spacing, const Homography& placed_from_image,
                                                  Features& features) {
  const int columns = smoothed_.width() / spacing + 1;
  const int rows = smoothed_.height() / spacing + 1;
  strongest_.assign(static_cast<std::size_t>(columns) * rows, {});
  for (const Corner& corner : corners_) {
    Corner& best = strongest_[corner.y / spacing * columns + corner.x / spacing];
    if (corner.strength > best.strength) best = corner;
  }

  const Linear axes = placed_from_image.derivative({});
  std::erase_if(strongest_, [](const Corner& corner) { return corner.strength == 0; });
  for (const Corner& corner : strongest_) {
    const auto [bits, cos, sin] = kernels().describe(smoothed_, corner.x, corner.y);
    features.descriptors.push_back(bits);
    features.keypoints.emplace_back(placed_from_image({corner.x + 0.5, corner.y + 0.5}),
                                    axes * Linear{{cos, sin}, {-sin, cos}});
  }
  return strongest_;
}

}  // namespace tarsus::detail::vision
