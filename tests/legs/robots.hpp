#pragma once

#include <string_view>
#include <vector>

#include "core/random.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/legs/design.hpp"
#include "tarsus/legs/recording.hpp"

// Robots and commands that the tests, the golden hashes and the benchmarks share.

namespace tarsus::test {

inline Robot preset_robot(std::string_view name) { return *build_robot(*robot_preset(name)); }

/// Sprawling legs, evenly round a circle.
inline RobotDesign radial_design(int legs) {
  RobotDesign design{.name = "radial"};
  for (int i = 0; i < legs; ++i) {
    const double heading = 2 * kPi * i / legs;
    LegDesign leg = robot_preset("hexapod")->legs.front();
    leg.name = "leg_" + std::to_string(i);
    leg.mount = Vec3d{cos(heading), sin(heading), 0} * (0.015 * legs);
    leg.heading = heading;
    leg.channels = {};
    design.legs.push_back(leg);
  }
  return design;
}

/// A new command every second or two: any direction, up to too fast, and now and then a stop, a
/// change of height and tilt, or a sit.
inline std::vector<WalkCue> changing_commands(const Robot& robot, double seconds,
                                              std::uint64_t seed) {
  Random random(seed);
  const double span = robot.legs().front().span;
  std::vector<WalkCue> cues;
  for (double time = 0; time < seconds;) {
    WalkCommand command;
    const std::uint64_t kind = random.bits() % 10;
    const double size = kind < 3 ? 2 : 0.3;
    if (kind < 8) {
      command = {random.between(-size, size) * span, random.between(-size, size) * span,
                 random.between(-size, size)};
    }
    if (kind % 3 == 1) {
      command.height = robot.stance()->height + random.between(-0.2, 0.2) * span;
      command.roll = random.between(-0.2, 0.2);
      command.pitch = random.between(-0.2, 0.2);
    }
    command.sit = kind == 9;
    cues.push_back({time, command});
    time += random.between(0.1, 3);
  }
  return cues;
}

}  // namespace tarsus::test
