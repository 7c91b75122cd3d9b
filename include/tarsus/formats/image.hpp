#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tarsus/core/bytes.hpp"
#include "tarsus/core/result.hpp"

namespace tarsus {

inline constexpr std::int64_t kMostImagePixels = 100'000'000;

/// Red, green, blue and alpha for each pixel, in packed rows from the top.
struct Image {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> rgba;
};

/// Decodes PNG, JPEG, or binary PGM or PPM, of up to 100 million pixels. A JPEG is turned upright
/// as its Exif data says, as browsers do. An error starts with `name`.
[[nodiscard]] Result<Image> decode_image(Bytes bytes, const std::string& name);

/// Reads and decodes a file.
[[nodiscard]] Result<Image> read_image(const std::string& utf8_path);

/// Requires at least one pixel.
[[nodiscard]] std::vector<std::byte> encode_png(const Image& image);

}  // namespace tarsus
