#pragma once

#include <string>

#include "tarsus/anim/archive.hpp"
#include "tarsus/bake/scene.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/formats/source.hpp"

namespace tarsus {

/// Reads BVH, glTF, GLB, FBX, COLLADA, ozz or a robot, or decompresses an archive, which is always
/// in metres. The format is told by the first bytes or, failing that, by the extension. No two
/// clips of the result have the same name. Errors name the file.
[[nodiscard]] Result<Source> open_scene(const std::string& utf8_path,
                                        const ReadOptions& options = {});

}  // namespace tarsus
