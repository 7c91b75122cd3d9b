#pragma once

#include <string>
#include <variant>

#include "tarsus/core/bytes.hpp"
#include "tarsus/jobs/compress.hpp"
#include "tarsus/jobs/convert.hpp"
#include "tarsus/jobs/pack.hpp"
#include "tarsus/jobs/play.hpp"
#include "tarsus/jobs/robot_retarget.hpp"
#include "tarsus/jobs/walk.hpp"

namespace tarsus {

/// A project's settings for one job.
using Recipe = std::variant<CompressJob, ConvertJob, RobotRetargetJob, WalkJob, PlayJob, PackJob>;

/// Reads the TOML that docs/converting.md describes, and opens no file. The paths in it count from
/// the folder of `path`. An error has a line for each fault.
[[nodiscard]] Result<Recipe> read_recipe(Bytes toml, const std::string& path);

}  // namespace tarsus
