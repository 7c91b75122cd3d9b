#pragma once

#include <optional>
#include <span>
#include <vector>

#include "vision/geometry.hpp"

namespace tarsus::detail::vision {

/// A point of the picture, and where it was seen.
struct Observation {
  Point picture;
  Point frame;
  /// The inverse covariance of `frame`. On an edge it says nothing along that edge.
  Symmetric information;
  /// Set by fitting: pixels from the fit, in the direction that the observation is sure of.
  double miss = 0;
  /// Set by fitting: from 1 down to 0 for an outlier.
  double trust = 1;
};

struct FitLimits {
  /// The pixels by which the fit is expected to stretch the start, at the edge of what is seen.
  /// This settles whatever the observations leave free.
  double slack = 1;
  /// A miss of this many pixels is never an outlier.
  double tolerance = 1;
  int steps = 4;
};

struct Fit {
  Homography frame_from_picture;
  /// The RMS error to expect, in pixels, at the corners of the rectangle round what was seen.
  double uncertainty = 0;
};

/// Refines `start` by reweighted least squares, on the scale of the median miss.
/// Empty if there are under three observations, or they fold the picture over.
[[nodiscard]] std::optional<Fit> fit_homography(const Homography& start,
                                                std::span<Observation> observations,
                                                const FitLimits& limits);

}  // namespace tarsus::detail::vision
