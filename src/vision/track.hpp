#pragma once

#include <memory>
#include <vector>

#include "tarsus/core/rigid_filter.hpp"
#include "tarsus/vision/tracker.hpp"
#include "vision/follow/aligner.hpp"
#include "vision/planar_pose.hpp"

namespace tarsus::detail::vision {

/// One target through time: from its alignment in each frame to a filtered pose.
class Track {
 public:
  Track(std::shared_ptr<const ImageTarget> target, double smoothing)
      : target_(std::move(target)), filter_(smoothing) {}

  [[nodiscard]] const ImageTarget& target() const { return *target_; }
  /// Whether it is in the latest frame that was searched for it.
  [[nodiscard]] bool in_view() const { return in_view_; }
  /// Whether its last alignment began from the one before.
  [[nodiscard]] bool continues() const { return continues_; }
  /// Whether it was seen so shortly before `seconds` that it may still be near.
  [[nodiscard]] bool is_recent(double seconds) const;
  [[nodiscard]] const Alignment& alignment() const { return alignment_; }
  /// Where it would be at `seconds` if it kept moving as it did.
  [[nodiscard]] Homography predict(double seconds) const;
  /// Whether the two lie on the same thing in the frame. Requires both in view.
  [[nodiscard]] bool coincides_with(const Track& other) const;

  /// `followed` says that the alignment began from this track's last one.
  void see(const Alignment& alignment, std::span<const Observation> inliers, double seconds,
           bool followed);
  void lose() { in_view_ = false; }
  /// Loses it, and where it was.
  void forget() { in_view_ = ever_seen_ = false; }

  /// Lets a view that differs from the last one used refine the lens. Requires in_view().
  void refine_focal_length(FocalEstimate& focal, Lens& lens);
  /// Solves and filters the pose. Requires in_view(), and one call for each see().
  [[nodiscard]] Sighting report(const Lens& lens);

 private:
  [[nodiscard]] std::array<PlanarPose, 2> candidate_poses(const Lens& lens) const;
  [[nodiscard]] Transformd choose_pose(const Lens& lens);
  void smooth(const Transformd& measured, const Lens& lens);

  std::shared_ptr<const ImageTarget> target_;
  bool in_view_ = false;
  bool ever_seen_ = false;
  bool continues_ = false;

  Alignment alignment_;
  double seconds_ = 0;
  Homography earlier_;
  double earlier_seconds_ = 0;
  std::vector<Observation> inliers_;
  /// In the target, round the evidence.
  Bounds seen_area_;

  Quatd rotation_;
  /// The evidence so far that the target leans the other way.
  double flip_evidence_ = 0;
  /// The view that last refined the lens.
  std::optional<Homography> calibrated_view_;

  RigidFilter filter_;
  Transformd shown_;
  Homography smoothed_;
  std::vector<Point> patches_;
};

}  // namespace tarsus::detail::vision
