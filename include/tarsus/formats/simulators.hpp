#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "tarsus/legs/robot.hpp"

// A robot for a physics simulator or a viewer: a box for the body, rods for the limbs and balls for
// the feet. An inertia that is missing or that no such part could have is computed from its shapes.

namespace tarsus {

struct SimulatorOptions {
  /// Newton metres for every hinge, in place of the robot's own.
  std::optional<double> torque;
};

struct SimulatorFile {
  std::string xml;
  /// How many of the robot's own inertias were replaced.
  std::size_t absurd_inertias = 0;
};

/// Needs no mesh files.
[[nodiscard]] SimulatorFile write_urdf(const Robot& robot, const SimulatorOptions& options = {});

/// For MuJoCo: a free body on a floor of friction 1, with a keyframe "stance". Each driven joint
/// has a position servo of its name, which gives its whole torque at 0.05 rad of error. A joint
/// without a torque gets what would hold half the robot's weight at the end of a leg.
[[nodiscard]] SimulatorFile write_mjcf(const Robot& robot, const SimulatorOptions& options = {});

}  // namespace tarsus
