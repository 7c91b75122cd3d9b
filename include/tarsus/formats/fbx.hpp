#pragma once

#include <string>

#include "tarsus/core/bytes.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/formats/source.hpp"

// FBX, which ufbx parses, and COLLADA, whose meshes Assimp parses. On Unix Assimp runs in a process
// of its own, so that a file that crashes it is an error like any other.

namespace tarsus {

extern const Format kFbxFormat;
extern const Format kColladaFormat;

/// Whether the bytes begin as a binary or a text FBX file does.
[[nodiscard]] bool is_fbx(Bytes bytes);

/// Whether the bytes begin as a COLLADA file does.
[[nodiscard]] bool is_collada(Bytes bytes);

/// Reads a file from its bytes, into metres with y up. Pivots, pre-rotations and layers become part
/// of their joints' curves, which follow the authored ones to 0.05 mm. `path` names the file in
/// messages, and the clips that have no name of their own.
[[nodiscard]] Result<Source> read_fbx(Bytes bytes, const std::string& path,
                                      const ReadOptions& options = {}, const Files& files = disk());
/// The same. Fails without TARSUS_WITH_ASSIMP, and with an Assimp that is not from 5.2 to 6.0.
[[nodiscard]] Result<Source> read_collada(Bytes bytes, const std::string& path,
                                          const ReadOptions& options = {},
                                          const Files& files = disk());

/// The two steps of read_fbx(), for a product that keeps ufbx apart from its files. The first
/// leaves each texture's path as the file has it, and the second looks for it.
[[nodiscard]] Result<Source> parse_fbx(Bytes bytes, const std::string& path,
                                       const ReadOptions& options);
[[nodiscard]] Source find_textures(Source source, const std::string& path,
                                   const ReadOptions& options, const Files& files);

}  // namespace tarsus
