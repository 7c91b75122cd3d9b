#pragma once

#include <string>

#include "tarsus/bake/scene.hpp"
#include "tarsus/jobs/open.hpp"
#include "tarsus/jobs/robot.hpp"

// `pipeline` is the product for a desktop: the jobs, with the disk and every format.

namespace tarsus {

/// What to run any job with. It uses one thread.
[[nodiscard]] JobContext desktop();

/// Reads BVH, glTF, GLB, FBX, COLLADA, ozz or a robot, or decompresses an archive, which is always
/// in metres. The format is told by the first bytes or, failing that, by the extension. No two
/// clips of the result have the same name. Errors name the file.
[[nodiscard]] Result<Source> open_scene(const std::string& utf8_path,
                                        const ReadOptions& options = {});

}  // namespace tarsus
