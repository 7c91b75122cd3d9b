#pragma once

#include <vector>

#include "tarsus/anim/pose.hpp"
#include "tarsus/core/result.hpp"

namespace tarsus {

/// The goal of chain IK.
struct ReachGoal {
  /// In model space.
  Vec3 target;
  /// The most radians that any joint rotates from the pose.
  float limit = static_cast<float>(kPi);
  /// From 0, the pose as it is, to 1.
  float weight = 1;
};

/// Chain IK: bends a tail, a neck or a tentacle of any length, spreading the bend along it. Holds
/// working memory, so each thread needs its own.
class Reach {
 public:
  /// The joints from `start` down to `tip`. Fails unless `start` is an ancestor of `tip`.
  [[nodiscard]] static Result<Reach> create(const Skeleton& skeleton, int start, int tip);

  /// Brings the tip to the target, or as near as it gets, and returns the metres by which it
  /// misses. Does not allocate. Requires a pose of the skeleton.
  float solve(const ReachGoal& goal, Pose& pose) noexcept;

 private:
  struct Link {
    int joint = 0;
    /// In model space, as the pose has them: the parent's orientation, and the way to the next.
    Quatd parent;
    Vec3d bone;
    /// The rotation that the solver has added, and the best so far.
    Quatd delta;
    Quatd best;
    /// Where those put the joint, and the product of those before it.
    Vec3d position;
    Quatd carried;
  };

  Reach() = default;
  Vec3d place_links() noexcept;
  void step(Vec3d tip, Vec3d error, double damping, double limit) noexcept;

  std::vector<Link> links_;
  int tip_ = 0;
};

}  // namespace tarsus
