#include "textures.hpp"

#include <algorithm>

#include "tarsus/core/download.hpp"

namespace tarsus::detail {

std::string_view media_type_of(Bytes file) noexcept {
  const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
  const auto has = [&](std::size_t offset, std::string_view mark) {
    return text.substr(std::min(offset, text.size())).starts_with(mark);
  };
  if (has(0, "\x89PNG")) return "image/png";
  if (has(0, "\xFF\xD8\xFF")) return "image/jpeg";
  if (has(0, "RIFF") && has(8, "WEBP")) return "image/webp";
  if (has(0, "\xABKTX 20")) return "image/ktx2";
  if (has(4, "ftypavi")) return "image/avif";
  return {};
}

Result<std::vector<std::byte>> load_texture(const SourceImage& image, const Files& files) {
  if (!image.fault.empty()) return failure(ErrorCode::kBadInput, image.fault);
  Result<std::vector<std::byte>> bytes = image.path.empty() ? image.bytes : files.read(image.path);
  if (!bytes || !media_type_of(*bytes).empty()) return bytes;
  if (const Result<void> real = check_download(*bytes); !real)
    return failure(real.error().at(image.path.empty() ? image.name : image.path));
#ifdef TARSUS_TRANSCODES_TEXTURES
  if (Result<std::vector<std::byte>> png = transcode_to_png(*bytes)) return png;
#endif
  return failure(ErrorCode::kUnsupported,
                 "'" + (image.path.empty() ? image.name : image.path) +
                     "' is not PNG, JPEG or another kind of image that glTF allows");
}

}  // namespace tarsus::detail
