#pragma once

#include <string>
#include <vector>

#include "tarsus/core/bytes.hpp"
#include "tarsus/fields/table.hpp"
#include "tarsus/legs/design.hpp"
#include "tarsus/legs/gait.hpp"

// Robots and gaits as TOML; docs/robots.md lists the keys. `name` is what errors call the file.
// An error has a line for each fault, with its place.

namespace tarsus {

struct RobotConfig {
  RobotDesign design;
  /// The file's own, valid for its legs.
  std::vector<Gait> gaits;
};

/// build_robot() makes a Robot of its design.
[[nodiscard]] Result<RobotConfig> read_robot_config(Bytes bytes, const std::string& name);

/// From a table that did not come from text.
[[nodiscard]] Result<RobotConfig> read_robot_config(const Document& document);

/// A file with only `duty` and `phases`, for a robot that was described some other way.
[[nodiscard]] Result<Gait> read_gait_config(Bytes bytes, const std::string& name,
                                            const Robot& robot);

/// A file to start from, with a comment on each key. Lengths are rounded to the micrometre.
/// Requires at least one leg.
[[nodiscard]] std::string write_robot_config(const RobotDesign& design);

}  // namespace tarsus
