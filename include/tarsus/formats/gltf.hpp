#pragma once

#include <string>

#include "tarsus/core/bytes.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/formats/source.hpp"

namespace tarsus {

/// Whether the bytes begin as a GLB file or a JSON object does.
[[nodiscard]] bool is_gltf(Bytes bytes);

/// Reads a glTF 2.0 or GLB file from its bytes. `path` names the file in messages, and buffers are
/// read from its folder and nowhere else. Images are never opened.
/// The joints are the skins' joints, the animated nodes and all their ancestors, in node order.
[[nodiscard]] Result<Source> read_gltf(Bytes bytes, const std::string& path,
                                       const ReadOptions& options = {});

}  // namespace tarsus
