#include "tarsus/formats/image.hpp"

#include <stb_image.h>
#include <stb_image_write.h>

#include <climits>
#include <memory>
#include <string_view>

#include "formats/image/exif.hpp"
#include "tarsus/core/download.hpp"
#include "tarsus/core/file.hpp"

namespace tarsus {
namespace {

/// Empty for any other format: stb would take almost anything for a TGA file.
std::string_view image_format(std::string_view text) {
  if (text.starts_with("\x89PNG")) return "PNG";
  if (text.starts_with("\xFF\xD8")) return "JPEG";
  if (text.starts_with("P5")) return "PGM";
  if (text.starts_with("P6")) return "PPM";
  return {};
}

/// What follows the four words of a PGM or PPM header, its comments, and one more character.
std::string_view after_pnm_header(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const auto skip = [&](std::size_t count) { text.remove_prefix(std::min(count, text.size())); };
  for (int words = 0; words < 4 && !text.empty();) {
    skip(text.find_first_not_of(kSpace));
    const bool comment = text.starts_with('#');
    skip(text.find_first_of(comment ? kSpace.substr(2) : kSpace));
    words += comment ? 0 : 1;
  }
  skip(1);
  return text;
}

/// Newer releases of stb fill in the rest of a JPEG that is cut short. The segments before the
/// first scan are skipped whole, since a thumbnail in one has an end of its own.
bool has_jpeg_end(std::string_view text) {
  const auto byte = [&](std::size_t at) -> std::size_t {
    return static_cast<std::uint8_t>(text[at]);
  };
  for (std::size_t at = 2; (at = text.find('\xFF', at)) < text.size() && at + 4 <= text.size();) {
    if (byte(at + 1) == 0xDA) return text.find("\xFF\xD9", at) != std::string_view::npos;
    at += byte(at + 1) == 0xFF ? 1 : 2 + 256 * byte(at + 2) + byte(at + 3);
  }
  return false;
}

}  // namespace

Result<Image> decode_image(Bytes bytes, const std::string& name) {
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  const std::string format(image_format(text));
  if (format.empty()) {
    if (const Result<void> real = detail::check_download(bytes); !real)
      return failure(real.error().at(name));
    return failure(
        ErrorCode::kUnsupported,
        name + (bytes.empty() ? ": the file is empty"
                              : ": this is not a PNG, JPEG, or binary PGM or PPM image"));
  }
  const auto damaged = [&](const std::string& why) {
    return failure(ErrorCode::kBadInput,
                   name + ": this " + format + " image is cut short or damaged (" + why + ")");
  };

  const auto* const data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const int size = static_cast<int>(std::min<std::size_t>(bytes.size(), INT_MAX));
  Image image;
  int channels = 0;
  if (stbi_info_from_memory(data, size, &image.width, &image.height, &channels) == 0 ||
      image.width < 1 || image.height < 1) {
    return damaged("its header cannot be read");
  }
  const std::int64_t pixels = std::int64_t{image.width} * image.height;
  if (pixels > kMostImagePixels) {
    return failure(ErrorCode::kLimit, name + ": " + std::to_string(image.width) + " x " +
                                          std::to_string(image.height) +
                                          " pixels are past the limit of 100 million");
  }
  if (format == "PGM" || format == "PPM") {
    // stb does not notice these two.
    if (stbi_is_16_bit_from_memory(data, size) != 0) {
      return failure(ErrorCode::kUnsupported,
                     name + ": a " + format + " image must have 8 bits a sample");
    }
    if (std::ssize(after_pnm_header(text)) < pixels * channels) return damaged("it ends early");
  }
  if (format == "JPEG" && !has_jpeg_end(text)) return damaged("it ends early");

  const std::unique_ptr<stbi_uc, void (*)(void*)> decoded(
      stbi_load_from_memory(data, size, &image.width, &image.height, &channels, 4),
      stbi_image_free);
  if (!decoded) {
    const char* const reason = stbi_failure_reason();
    return damaged(reason != nullptr && *reason != 0 ? reason : "it ends early");
  }
  image.rgba.assign(decoded.get(), decoded.get() + 4 * pixels);
  return detail::turned_upright(std::move(image),
                                format == "JPEG" ? detail::exif_orientation(bytes) : 1);
}

Result<Image> read_image(const std::string& utf8_path) {
  return read_file(utf8_path).and_then(
      [&](const std::vector<std::byte>& bytes) { return decode_image(bytes, utf8_path); });
}

std::vector<std::byte> encode_png(const Image& image) {
  std::vector<std::byte> file;
  const auto append = [](void* context, void* data, int size) {
    auto& bytes = *static_cast<std::vector<std::byte>*>(context);
    bytes.insert(bytes.end(), static_cast<std::byte*>(data), static_cast<std::byte*>(data) + size);
  };
  stbi_write_png_to_func(append, &file, image.width, image.height, 4, image.rgba.data(), 0);
  return file;
}

}  // namespace tarsus
