#pragma once

#include <optional>
#include <span>
#include <vector>

#include "tarsus/legs/recording.hpp"

// Keyframed gestures, such as a wave or a bow, alone or over a walk.

namespace tarsus {

/// A pose as a change from the stance, or from the walk. Vectors are ahead, to the left and up.
struct MoveKey {
  /// Seconds.
  double time = 0;
  Vec3d shift;
  /// Roll, pitch and yaw, with the signs of a WalkCommand.
  Vec3d tilt;
  /// For each leg, its foot from its place in the stance. One that is raised leaves the gait.
  std::vector<Vec3d> feet;
};

struct Move {
  /// In order of time. Before a first one that is not at 0, the move comes from no change at all.
  std::vector<MoveKey> keys;
  /// Otherwise it holds its last key.
  bool loops = false;
};

/// The frames of a walk on level ground, or of standing, with the move added. Between keys every
/// number goes smoothly, and never beyond them. Fails with kNoSolution, naming the time and the
/// cause, if a frame is out of reach or of balance, if links collide, if a foot on the ground would
/// slide, or if it is too quick for a joint or for the robot to stay up.
[[nodiscard]] Result<std::vector<RobotFrame>> add_move(const Robot& robot, const Move& move,
                                                       std::span<const RobotFrame> frames);

}  // namespace tarsus
