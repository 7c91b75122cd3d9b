#include "formats/image/exif.hpp"

#include <algorithm>
#include <cstring>

namespace tarsus::detail {
namespace {

/// Reads 0 past the end, which ends every walk below.
std::size_t exif_number(Bytes bytes, std::size_t at, std::size_t size, bool big_endian) {
  if (at > bytes.size() || size > bytes.size() - at) return 0;
  std::size_t value = 0;
  for (std::size_t i = 0; i < size; ++i) {
    value = value << 8 | std::to_integer<std::size_t>(bytes[at + (big_endian ? i : size - 1 - i)]);
  }
  return value;
}

int tiff_orientation(Bytes tiff) {
  constexpr std::size_t kOrientationTag = 0x112;
  constexpr std::size_t kEntrySize = 12;
  const bool big_endian = exif_number(tiff, 0, 1, true) == 'M';
  const std::size_t directory = exif_number(tiff, 4, 4, big_endian);
  for (std::size_t i = 0; i < exif_number(tiff, directory, 2, big_endian); ++i) {
    const std::size_t entry = directory + 2 + i * kEntrySize;
    if (exif_number(tiff, entry, 2, big_endian) != kOrientationTag) continue;
    const std::size_t value = exif_number(tiff, entry + 8, 2, big_endian);
    return value >= 1 && value <= 8 ? static_cast<int>(value) : 1;
  }
  return 1;
}

}  // namespace

int exif_orientation(Bytes jpeg) noexcept {
  constexpr std::size_t kExifMarker = 0xFFE1;
  constexpr std::size_t kScanMarker = 0xFFDA;
  constexpr std::size_t kExifName = 0x45786966;
  constexpr std::size_t kHeaderSize = 10;
  for (std::size_t at = 2;; at += 2 + exif_number(jpeg, at + 2, 2, true)) {
    const std::size_t marker = exif_number(jpeg, at, 2, true);
    if (marker < 0xFF00 || marker == kScanMarker) return 1;
    if (marker == kExifMarker && exif_number(jpeg, at + 4, 4, true) == kExifName) {
      return tiff_orientation(jpeg.subspan(std::min(at + kHeaderSize, jpeg.size())));
    }
  }
}

Image turned_upright(Image stored, int orientation) {
  if (orientation == 1) return stored;
  const bool transposes = orientation >= 5;
  const bool mirrors_x = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool mirrors_y =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Image upright{transposes ? stored.height : stored.width,
                transposes ? stored.width : stored.height,
                std::vector<std::uint8_t>(stored.rgba.size())};
  std::uint8_t* out = upright.rgba.data();
  for (int y = 0; y < upright.height; ++y) {
    for (int x = 0; x < upright.width; ++x, out += 4) {
      const int u = transposes ? y : x;
      const int v = transposes ? x : y;
      const std::size_t column = mirrors_x ? stored.width - 1 - u : u;
      const std::size_t row = mirrors_y ? stored.height - 1 - v : v;
      std::memcpy(out, &stored.rgba[4 * (row * stored.width + column)], 4);
    }
  }
  return upright;
}

}  // namespace tarsus::detail
