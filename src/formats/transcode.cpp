#include <stb_image.h>

#include <span>

#include "formats/isolated.hpp"
#include "formats/textures.hpp"
#include "tarsus/formats/image.hpp"

namespace tarsus::detail {

Result<std::vector<std::byte>> transcode_to_png(Bytes file) {
  const Result<std::string> png =
      run_isolated("stb_image", file.size(), [&]() -> Result<std::string> {
        Image image;
        int channels = 0;
        stbi_uc* const pixels = stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(file.data()),
                                                      static_cast<int>(file.size()), &image.width,
                                                      &image.height, &channels, 4);
        if (pixels != nullptr)
          image.rgba.assign(pixels, pixels + std::size_t{4} * image.width * image.height);
        stbi_image_free(pixels);
        if (image.rgba.empty()) return failure(ErrorCode::kBadInput, "it is no image");
        const std::vector<std::byte> encoded = encode_png(image);
        return std::string(reinterpret_cast<const char*>(encoded.data()), encoded.size());
      });
  return png.map([](const std::string& text) {
    const Bytes bytes = std::as_bytes(std::span(text));
    return std::vector(bytes.begin(), bytes.end());
  });
}

}  // namespace tarsus::detail
