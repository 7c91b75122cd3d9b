#pragma once

#include <optional>
#include <vector>

#include "tarsus/ik/aim.hpp"
#include "tarsus/play/graph_description.hpp"

namespace tarsus::detail {

struct LookAt {
  std::vector<AimJoint> joints;
  /// Straight ahead, in model space and in the head's own frame.
  Vec3d ahead;
  Vec3 forward;
  double limit = 0;
  double horizon = 0;
};

[[nodiscard]] Result<LookAt> make_look_at(const Skeleton& skeleton, const GraphLook& description);

/// Eases the gaze towards a target in model space, or lets go of it, and rotates the joints. The
/// gaze is a yaw and a pitch from straight ahead, so it crosses from side to side by the front.
void apply_look_at(const LookAt& look, std::optional<Vec3d> target, double seconds,
                   Eased<Vec3d>& gaze, Pose& pose) noexcept;

}  // namespace tarsus::detail
