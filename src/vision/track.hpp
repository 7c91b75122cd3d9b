#pragma once

#include <vector>

#include "tarsus/core/rigid_filter.hpp"
#include "tarsus/vision/tracker.hpp"
#include "vision/follow/aligner.hpp"
#include "vision/look_alikes.hpp"
#include "vision/planar_pose.hpp"

namespace tarsus::detail::vision {

/// One print through time: from its alignment in each frame to a filtered pose.
class Track {
 public:
  /// The target must outlive this.
  Track(const ImageTarget& target, std::size_t picture, std::size_t number, double smoothing)
      : target_(&target), picture_(picture), number_(number), filter_(smoothing) {}

  [[nodiscard]] const ImageTarget& target() const { return *target_; }
  [[nodiscard]] std::size_t picture() const { return picture_; }
  /// It proves to be a print of another picture. see() must follow.
  void rename(const ImageTarget& target, std::size_t picture) {
    target_ = &target;
    picture_ = picture;
  }
  /// The look-alikes that it has been seen not to be.
  [[nodiscard]] PictureSet& ruled_out() { return ruled_out_; }
  [[nodiscard]] const PictureSet& ruled_out() const { return ruled_out_; }
  [[nodiscard]] std::span<const Observation> inliers() const { return inliers_; }
  /// Whether it is in the latest frame that was searched for it.
  [[nodiscard]] bool in_view() const { return in_view_; }
  /// Whether its last alignment began from the one before.
  [[nodiscard]] bool continues() const { return continues_; }
  /// Whether it was seen so shortly before `seconds` that it may still be near.
  [[nodiscard]] bool is_recent(double seconds) const;
  [[nodiscard]] const Alignment& alignment() const { return alignment_; }
  /// Where it would be at `seconds` if it kept moving as it did.
  [[nodiscard]] View predict(double seconds, const Lens& lens) const;
  /// Whether a point of the frame is among the patches that matched.
  [[nodiscard]] bool covers(Point at) const;
  /// Whether most of its patches are among the other's, or both are labels on one body.
  [[nodiscard]] bool lies_within(const Track& other) const;

  /// `followed` says that the alignment began from this track's last one.
  void see(const Alignment& alignment, std::span<const Observation> inliers, double seconds,
           bool followed);
  void lose() { in_view_ = false; }
  /// Loses it, and where it was.
  void forget() { in_view_ = ever_seen_ = false; }

  /// Lets a view that differs from the last one used refine the lens. Requires in_view().
  void refine_focal_length(FocalEstimate& focal, Lens& lens);
  /// Solves and filters the pose. Requires in_view(), and one call for each see().
  /// Its points are those of the pinhole frame, and it has no patches.
  [[nodiscard]] Sighting report(const Lens& lens);

 private:
  [[nodiscard]] std::array<PlanarPose, 2> candidate_poses(const Lens& lens) const;
  [[nodiscard]] Transformd choose_pose(const Lens& lens);
  void smooth(const Transformd& measured, const Lens& lens);

  const ImageTarget* target_;
  std::size_t picture_;
  std::size_t number_;
  PictureSet ruled_out_;
  bool in_view_ = false;
  bool ever_seen_ = false;
  bool continues_ = false;

  Alignment alignment_;
  double seconds_ = 0;
  View earlier_;
  double earlier_seconds_ = 0;
  std::vector<Observation> inliers_;
  /// In the target, round the evidence.
  Bounds seen_area_;
  /// The square of how far apart its patches are in the frame.
  double spacing_ = 0;

  Quatd rotation_;
  /// The evidence so far that the target leans the other way.
  double flip_evidence_ = 0;
  /// The view that last refined the lens.
  std::optional<View> calibrated_view_;

  RigidFilter filter_;
  Transformd shown_;
  Homography smoothed_;
};

}  // namespace tarsus::detail::vision
