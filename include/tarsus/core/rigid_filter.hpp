#pragma once

#include "tarsus/core/transform.hpp"

namespace tarsus {

/// An adaptive low-pass filter for a measured rigid pose. It averages the recent past while the
/// pose is at rest, and forgets that past the faster the pose leaves it. Position and rotation
/// share one weight, so they never trail by different amounts. Does not allocate.
///
///     const double gap = rigid_distance(filter.pose(), measured, 0.1) / noise;
///     draw(filter.update(measured, seconds, gap));
class RigidFilter {
 public:
  /// At rest the filter averages over about `memory` seconds. With 0 it passes poses through.
  explicit RigidFilter(double memory = 0.6) noexcept : longest_memory_(memory) {}

  /// Takes the pose measured at `seconds`, and returns the filtered one. `gap` says how far
  /// `measured` is from pose(), in multiples of the measurement's RMS noise. The first pose, and
  /// one that is not later than the last, are taken as they are. Requires a unit rotation.
  const Transformd& update(const Transformd& measured, double seconds, double gap) noexcept;

  /// Forgets the past.
  void reset() noexcept { started_ = false; }

  /// What update() returned last.
  [[nodiscard]] const Transformd& pose() const noexcept { return pose_; }

  /// The fraction, up to 1, that the last measurement has in pose(): for filtering other things
  /// alike.
  [[nodiscard]] double gain() const noexcept { return gain_; }

 private:
  double longest_memory_;
  double memory_ = 0;
  double seconds_ = 0;
  double gain_ = 1;
  Transformd pose_;
  bool started_ = false;
};

/// The RMS distance that points at `radius` from a body's origin move between two of its poses.
/// Requires unit rotations, and ignores scale.
[[nodiscard]] double rigid_distance(const Transformd& a, const Transformd& b,
                                    double radius) noexcept;

}  // namespace tarsus
