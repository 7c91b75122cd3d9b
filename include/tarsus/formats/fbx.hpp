#pragma once

#include <string>

#include "tarsus/core/bytes.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/formats/source.hpp"

// FBX and COLLADA, which Assimp parses. On Unix it runs in a process of its own, so that a file
// that crashes it is an error like any other. Without TARSUS_WITH_ASSIMP, reading fails.

namespace tarsus {

extern const Format kFbxFormat;
extern const Format kColladaFormat;

/// Whether the bytes begin as a binary or a text FBX file does.
[[nodiscard]] bool is_fbx(Bytes bytes);

/// Whether the bytes begin as a COLLADA file does.
[[nodiscard]] bool is_collada(Bytes bytes);

/// Reads a file from its bytes, into metres with y up. Pivots and pre-rotations become part of
/// their joints. `path` names the file in messages, and the clips that have no name of their own.
/// Where the motion may not be what was authored, a note says so.
[[nodiscard]] Result<Source> read_fbx(Bytes bytes, const std::string& path,
                                      const ReadOptions& options = {}, const Files& files = disk());
[[nodiscard]] Result<Source> read_collada(Bytes bytes, const std::string& path,
                                          const ReadOptions& options = {},
                                          const Files& files = disk());

}  // namespace tarsus
