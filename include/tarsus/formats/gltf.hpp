#pragma once

#include <cstdint>
#include <string>

#include "tarsus/core/bytes.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/formats/source.hpp"

namespace tarsus {

extern const Format kGltfFormat;

/// Whether the bytes begin as a GLB file or a JSON object does.
[[nodiscard]] bool is_gltf(Bytes bytes);

/// Reads a glTF 2.0 or GLB file from its bytes. `path` names the file in messages, and buffers are
/// read from its folder unless the options allow more. Images are never opened.
/// The joints are the skins' joints, the animated nodes and all their ancestors, in node order.
[[nodiscard]] Result<Source> read_gltf(Bytes bytes, const std::string& path,
                                       const ReadOptions& options = {},
                                       const Files& files = disk());

/// Either way all is in one file: JSON has its buffer as a data URI.
enum class GltfContainer : std::uint8_t { kGlb, kJson };

/// Writes the joints in order, every key as it is, and the meshes with their appearance, whose
/// images are read now. Fails only past 2 GiB. Requires a scene that passes validate().
[[nodiscard]] Result<Written> write_gltf(const Scene& scene, GltfContainer container,
                                         const Files& files = disk());

}  // namespace tarsus
