#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "tarsus/core/bytes.hpp"
#include "tarsus/core/files.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/scene/appearance.hpp"

namespace tarsus::detail {

/// Of an image's file, by its first bytes. Empty if neither glTF nor an extension allows its kind.
[[nodiscard]] std::string_view media_type_of(Bytes file) noexcept;

/// TGA, BMP and the like as PNG. Defined only in a build with TARSUS_TRANSCODES_TEXTURES.
[[nodiscard]] Result<std::vector<std::byte>> transcode_to_png(Bytes file);

/// The image's file, from the scene or from `files`. Fails unless it has a media type or can be
/// given one, so that no other kind of file is ever copied into an output.
[[nodiscard]] Result<std::vector<std::byte>> load_texture(const SourceImage& image,
                                                          const Files& files);

}  // namespace tarsus::detail
