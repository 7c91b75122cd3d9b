#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>
#include "tarsus/legs/robot.hpp"

namespace tarsus {

/// A gait: the phase of each leg, and the duty factor. Speed and stride are the walker's business.
struct Gait {
  std::string name;
  /// For each leg, the fraction of a cycle at which it lifts: from 0 up to 1.
  std::vector<double> phases;
  /// The duty factor, or the fraction of a cycle that each foot is down for: from 0.5 to 0.99.
  double duty = 0.5;
};

/// Fails with kBadInput unless the gait is as described above.
[[nodiscard]] Result<void> validate(const Gait& gait, const Robot& robot);

/// Those that suit the robot's number of legs, the usual one first: some of "tripod", "ripple",
/// "wave", "tetrapod", "trot" and "creep".
[[nodiscard]] std::vector<std::string_view> gait_names(const Robot& robot);

/// One of those, laid out for the robot's legs. Fails with kInvalidArgument on another name, and
/// as Robot::stance does.
[[nodiscard]] Result<Gait> make_gait(const Robot& robot, std::string_view name);

/// One of a file's `own` gaits or of gait_names. If `name` is empty, the usual one for so many
/// legs.
[[nodiscard]] Result<Gait> choose_gait(const Robot& robot, std::span<const Gait> own,
                                       std::string_view name);

}  // namespace tarsus
