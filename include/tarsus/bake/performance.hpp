#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "tarsus/anim/performance.hpp"
#include "tarsus/bake/retarget.hpp"

namespace tarsus {

/// A clip's performance, and how it was read.
struct ReadPerformance {
  /// For one thread. It refers to the scene.
  Performance performance;
  /// The source's joint for each role. The targets are empty.
  std::vector<JointPair> map;
  /// What was guessed or left out.
  std::vector<std::string> notes;
};

/// Reads one of the scene's clips as the motion of a humanoid, if `legs` is 2, or of an animal, if
/// it is 4; +y is up. A `map` names a humanoid's joints, which are otherwise found as match_joints
/// finds them. A clip that walks on the spot is made to travel. Fails with kNoSolution if the rig
/// is no such body. Requires a scene that passes validate().
[[nodiscard]] Result<ReadPerformance> read_performance(const Scene& scene, const SourceClip& clip,
                                                       std::size_t legs,
                                                       std::span<const JointPair> map = {});

}  // namespace tarsus
