#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tarsus/core/parallel.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus {

/// The settings of root motion extraction and foot contact detection.
struct LocomotionOptions {
  /// The joints that touch the ground. By default each leg's ankle and the ball of its foot, found
  /// from the rest pose and the names.
  std::vector<std::string> feet;
  /// The joint whose travel is the character's. By default the topmost above the legs that travels.
  /// A joint named here is followed exactly, as a root above the hips is.
  std::optional<std::string> root;
  /// Whether the path climbs with that joint, as on a ladder, instead of staying on the floor.
  bool climbs = false;
  ParallelFor parallel_for;
};

/// Finds the foot contacts and the root motion of each clip that has neither, taking +y as up.
/// Clips that share a pose at their ends get paths that agree there.
/// Changes no pose. Fails on a name that no joint has. Requires a scene that passes validate().
[[nodiscard]] Result<void> find_locomotion(Scene& scene, const LocomotionOptions& options = {});

}  // namespace tarsus
