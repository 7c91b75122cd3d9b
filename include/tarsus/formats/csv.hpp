#pragma once

#include <span>
#include <string>
#include <vector>

#include "tarsus/core/bytes.hpp"
#include "tarsus/legs/recording.hpp"

// A robot's frames as a table, in seconds, radians and metres, Z-up. The columns are `time`, each
// joint by its name, `body_x`, `body_y`, `body_z`, `body_qx` to `body_qw`, and `LEG_contact`.

namespace tarsus {

[[nodiscard]] std::string write_angles_csv(const Robot& robot, std::span<const RobotFrame> frames,
                                           bool has_body = true);

/// Needs only the time and the joints, in any order and among any other columns. A heading may give
/// its unit, as `knee (deg)` and `time_ms` do. Takes what spreadsheets save: UTF-16, quotes, title
/// rows, and tabs or semicolons with decimal commas. Times must rise. Errors name `path` and the
/// line.
[[nodiscard]] Result<std::vector<RobotFrame>> read_angles_csv(Bytes bytes, const std::string& path,
                                                              const Robot& robot);

}  // namespace tarsus
