#pragma once

#include <algorithm>

#include "tarsus/scene/scene.hpp"

// A scene does not say which of its joints are hinges. So that a robot's is not taken for a
// character, it has a socket of this name, which glTF keeps as an empty node and an archive as an
// empty section.

namespace tarsus {

inline constexpr const char* kRobotMark = "tarsus_robot";

/// Requires a joint.
inline void mark_as_robot(Scene& scene) { scene.sockets.push_back({kRobotMark, 0}); }

[[nodiscard]] inline bool is_robot(const Scene& scene) {
  return std::ranges::count(scene.sockets, kRobotMark, &Socket::name) > 0;
}

/// Fails if a rig that clips are to go onto is a robot's, and says what to call instead.
[[nodiscard]] inline Result<void> refuse_robot(const Scene& rig) {
  if (!is_robot(rig)) return {};
  return failure(ErrorCode::kInvalidArgument,
                 "the rig is a robot, and a scene does not know its hinges or their limits. Give "
                 "the robot's own file to the program's retarget, to tarsus.Robot.open in Python, "
                 "or to a RobotRetargetJob in C++");
}

}  // namespace tarsus
