#pragma once

#include <span>
#include <utility>
#include <vector>

#include "bake/retarget/body.hpp"

// Simple shapes that are fitted to a rig's mesh. Each takes poses as matrices in model space.

namespace tarsus::retargeting {

/// For Body::flesh. A rigid mesh on a skinned joint is a cape or a sword and is left out, but for
/// a helmet or a boot.
[[nodiscard]] std::vector<std::vector<Vec3d>> gather_flesh(const Body& body);

/// A humanoid's hand. Without a mesh it is a person's, for the length of the forearm.
class Hand {
 public:
  Hand() = default;
  /// Requires body.has_arm(side). The body must outlive it.
  Hand(const Body& body, std::size_t side);

  [[nodiscard]] Vec3d wrist(std::span<const Mat4d> pose) const;
  /// The middle of the hand.
  [[nodiscard]] Vec3d palm(std::span<const Mat4d> pose) const;
  /// The height of its lowest point.
  [[nodiscard]] double lowest(std::span<const Mat4d> pose) const;

  /// From the wrist to the palm.
  [[nodiscard]] double size() const { return size_; }
  /// Half the thickness of the forearm.
  [[nodiscard]] double radius() const { return radius_; }

 private:
  const Body* body_ = nullptr;
  std::size_t side_ = 0;
  int joint_ = -1;
  /// In the reference pose.
  Vec3d palm_;
  double size_ = 0;
  double radius_ = 0;
  /// Its outermost points, each in the space of its joint, and how far the skin is beyond them.
  std::vector<std::pair<int, Vec3d>> outline_;
  double padding_ = 0;
};

/// A rounded box around a part of the body.
struct Volume {
  int joint = 0;
  Transformd placement;
  Vec3d half_size;
  /// A slice of the trunk or a thigh, whose ends along y lead into its neighbours.
  bool is_slice = true;

  /// Under 1 for a ball that is in it.
  [[nodiscard]] double distance(Vec3d point, double radius) const;
  /// A step that takes such a ball out to where its distance is `wanted`.
  [[nodiscard]] Vec3d way_out(Vec3d point, double radius, double wanted) const;
  [[nodiscard]] double lowest() const;
  [[nodiscard]] Volume in(const Body& body, std::span<const Mat4d> pose) const;
};

/// For each joint of the back, the head and the thighs, in the reference pose. None without a mesh.
[[nodiscard]] std::vector<Volume> fit_volumes(const Body& body);

}  // namespace tarsus::retargeting
