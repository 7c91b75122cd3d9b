#include "vision/pose/focal.hpp"

#include "tarsus/core/units.hpp"

namespace tarsus::detail::vision {
namespace {

/// About that of a phone's main camera.
constexpr double kDefaultFieldOfView = 65 * kDegree;
/// From 115 degrees to 16.
constexpr double kLeastLogZoom = -0.9;
constexpr double kMostLogZoom = 1.5;
/// The principal point is seldom quite central, which no single view can tell from this much.
constexpr double kBestViewError = 0.02;

Lens zoomed(const Lens& lens, double log_zoom) {
  const double zoom = exp(log_zoom);
  return {lens.focal_x * zoom, lens.focal_y * zoom, lens.centre};
}

}  // namespace

Lens FocalEstimate::lens(int width, int height) const {
  return zoomed(Lens::from_field_of_view(kDefaultFieldOfView, width, height), log_zoom_);
}

void FocalEstimate::learn(PlanarPose pose, std::span<const Observation> observations, Lens& lens) {
  constexpr int kMostSteps = 4;
  const double prior = log_zoom_;
  double gained = 0;
  // The evidence is linear in a problem that is not, so a large change is taken in steps.
  for (int step = 0; step < kMostSteps; ++step) {
    const auto evidence = focal_evidence(pose, lens, observations);
    if (!evidence || !std::isfinite(evidence->change + evidence->variance)) break;
    gained = 1 / (evidence->variance + square(kBestViewError));
    const double mean =
        (prior * information_ + (log_zoom_ + evidence->change) * gained) / (information_ + gained);
    const double change = std::clamp(mean - log_zoom_, std::max(kLeastLogZoom - log_zoom_, -0.4),
                                     std::min(kMostLogZoom - log_zoom_, 0.4));
    log_zoom_ += change;
    const Homography seen = projection_of(pose.camera_from_picture, lens);
    lens = zoomed(lens, change);
    if (std::abs(change) < 0.01) break;
    const auto [one, other] = poses_from(seen, observations[observations.size() / 2].picture, lens);
    const auto likeness = [&](const Transformd& candidate) {
      return std::abs(dot(candidate.rotation, pose.camera_from_picture.rotation));
    };
    pose = refine_pose(likeness(one) > likeness(other) ? one : other, lens, observations);
  }
  // Never quite certain, so that it can follow a camera that zooms or refocuses.
  information_ = std::min(information_ + gained, 20 / square(kBestViewError));
}

}  // namespace tarsus::detail::vision
