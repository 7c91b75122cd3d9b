#pragma once

#include <algorithm>

#include "tarsus/scene/scene.hpp"

// A scene does not say which of its joints are hinges. So that a robot's is not taken for a
// character, it has a socket of this name, which glTF keeps as an empty node.

namespace tarsus {

inline constexpr const char* kRobotMark = "tarsus_robot";

/// Requires a joint.
inline void mark_as_robot(Scene& scene) { scene.sockets.push_back({kRobotMark, 0}); }

[[nodiscard]] inline bool is_robot(const Scene& scene) {
  return std::ranges::count(scene.sockets, kRobotMark, &Socket::name) > 0;
}

}  // namespace tarsus
