#pragma once

#include <array>
#include <optional>
#include <span>

#include "tarsus/core/transform.hpp"
#include "tarsus/vision/lens.hpp"
#include "vision/fit.hpp"

// The pose of a plane from its image. Here a pose takes target coordinates (x, y, 0), in the
// target's pixels, to a camera that looks along +z with y down, like its image.

namespace tarsus::detail::vision {

struct PlanarPose {
  Transformd camera_from_target;
  /// The sum of the squared reprojection errors, each weighted by its information and robust
  /// weight.
  double cost = 0;
};

/// The two poses that explain the homography round `anchor`: the target leaning one way, and as
/// far the other way about the line of sight. Only perspective tells them apart.
[[nodiscard]] std::array<Transformd, 2> poses_from(const Homography& frame_from_target,
                                                   Point anchor, const Lens& lens);

/// The nearest pose to `start` with the least reprojection error.
[[nodiscard]] PlanarPose refine_pose(const Transformd& start, const Lens& lens,
                                     std::span<const Observation> observations);

/// What one view says of the focal length.
struct FocalEvidence {
  /// The logarithm of the factor by which it should change.
  double change = 0;
  /// Of that logarithm. Huge for a view that is head on, or from afar.
  double variance = 0;
};

/// Requires a refined pose.
[[nodiscard]] std::optional<FocalEvidence> focal_evidence(
    const PlanarPose& pose, const Lens& lens, std::span<const Observation> observations);

[[nodiscard]] Homography projection_of(const Transformd& camera_from_target, const Lens& lens);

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
