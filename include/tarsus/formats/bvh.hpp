#pragma once

#include <string>

#include "tarsus/core/bytes.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/formats/source.hpp"

namespace tarsus {

/// Whether the bytes begin as a BVH file does.
[[nodiscard]] bool is_bvh(Bytes bytes);

/// Reads a BVH file from its bytes. `path` names the clip and the file in messages; it is not
/// opened. Errors give the line. Without `options.unit`, picks the usual unit that brings the rig
/// nearest to a person's size, and says so in a note.
[[nodiscard]] Result<Source> read_bvh(Bytes bytes, const std::string& path,
                                      const ReadOptions& options = {});

}  // namespace tarsus
