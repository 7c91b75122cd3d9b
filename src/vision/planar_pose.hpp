#pragma once

#include <array>
#include <optional>
#include <span>

#include "tarsus/core/transform.hpp"
#include "tarsus/vision/lens.hpp"
#include "vision/fit.hpp"

// The pose of a target from its image, in the spaces of view.hpp. A `cone` is null for a flat one.

namespace tarsus::detail::vision {

struct PlanarPose {
  Transformd camera_from_target;
  /// The sum of the squared reprojection errors, each weighted by its information and robust
  /// weight.
  double cost = 0;
};

/// The two poses that explain the view round `anchor`: the target leaning one way, and as
/// far the other way about the line of sight. Only perspective tells them apart. A curved
/// target has one, which is given twice.
[[nodiscard]] std::array<Transformd, 2> poses_from(const View& view, Point anchor,
                                                   const Lens& lens);

/// The nearest pose to `start` with the least reprojection error.
[[nodiscard]] PlanarPose refine_pose(const Transformd& start, const Lens& lens, const Cone* cone,
                                     std::span<const Observation> observations);

/// The focal length of an unknown camera, as the weighted mean of what its views have said.
class FocalEstimate {
 public:
  /// The centred lens for frames of this size.
  [[nodiscard]] Lens lens(int width, int height) const;

  /// Weighs in a view, and adjusts the focal lengths of `lens` to match.
  /// Requires a pose refined for that lens, which came from lens().
  void learn(PlanarPose pose, const Cone* cone, std::span<const Observation> observations,
             Lens& lens);

 private:
  /// The logarithm of the focal length over the default one. Being a ratio, it survives a change of
  /// resolution and the turning of a phone.
  double log_zoom_ = 0;
  double information_ = 1 / square(0.2);
};

}  // namespace tarsus::detail::vision
