#pragma once

#include <optional>
#include <span>
#include <vector>

#include "tarsus/ik/aim.hpp"
#include "tarsus/play/stages.hpp"

namespace tarsus::detail {

struct LookAt {
  std::vector<AimJoint> joints;
  /// Straight ahead, in model space and in the head's own frame.
  Vec3d ahead;
  Vec3 forward;
  double limit = 0;
  double horizon = 0;
};

/// `legs` has the joints of each leg that has contacts, and `size` is half the rig's longest side.
/// If the rest pose does not tell how the body faces, there are `poses` that face `front`.
[[nodiscard]] Result<LookAt> make_look_at(const Skeleton& skeleton, const GraphLook& description,
                                          std::span<const std::vector<int>> legs, double size,
                                          Vec3d front, std::span<const Pose> poses);

struct LookState {
  /// In the world.
  Vec3d target;
  double is_wanted = 0;
  /// A yaw and a pitch from straight ahead, so that it crosses from side to side by the front; and
  /// the weight.
  Eased<Vec3d> gaze;
};

/// Eases the gaze towards its target, or lets go of it, and rotates the joints.
void run_look(const StageFrame& frame, Pose& pose) noexcept;

}  // namespace tarsus::detail
