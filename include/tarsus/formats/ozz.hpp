#pragma once

#include <string>

#include "tarsus/core/bytes.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/formats/source.hpp"

namespace tarsus {

extern const Format kOzzFormat;

/// Whether the bytes begin as any archive of ozz-animation does, or as one of a skeleton does.
[[nodiscard]] bool is_ozz(Bytes bytes);
[[nodiscard]] bool is_ozz_skeleton(Bytes bytes);

/// Reads skeleton version 2, animation versions 6 and 7, raw skeleton version 1 and raw animation
/// version 3, in either byte order, and refuses all else by name. An animation names no joints, so
/// unless the file holds its skeleton too, that comes from `options.skeleton`, or else from the one
/// .ozz file in the folder of `path` that has as many joints.
[[nodiscard]] Result<Source> read_ozz(Bytes bytes, const std::string& path,
                                      const ReadOptions& options = {}, const Files& files = disk());

}  // namespace tarsus
