#pragma once

#include "vision/pose/planar.hpp"

namespace tarsus::detail::vision {

/// The focal length of an unknown camera, as the weighted mean of what its views have said.
class FocalEstimate {
 public:
  /// The centred lens for frames of this size.
  [[nodiscard]] Lens lens(int width, int height) const;

  /// Weighs in a view, and adjusts the focal lengths of `lens` to match.
  /// Requires a pose refined for that lens, which came from lens().
  void learn(PlanarPose pose, std::span<const Observation> observations, Lens& lens);

 private:
  /// The logarithm of the focal length over the default one. Being a ratio, it survives a change of
  /// resolution and the turning of a phone.
  double log_zoom_ = 0;
  double information_ = 1 / square(0.2);
};

}  // namespace tarsus::detail::vision
