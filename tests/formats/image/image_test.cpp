#include "tarsus/formats/image.hpp"

#include <gmock/gmock.h>

#include "formats/files.hpp"

namespace tarsus::test {
namespace {

using namespace std::string_literals;

/// A JPEG of 16 x 16 pixels, from FFmpeg, whose quarters are 0 and 80 over 160 and 240.
std::string quartered_jpeg() {
  constexpr std::string_view kHex =
      "ffd8ffe000104a46494600010200000100010000ffdb00430008040404040405050505050506060606060606"
      "06060606060607070708080807070706060707080808080909090808080809090a0a0a0c0c0b0b0e0e0e1111"
      "14ffc4004b000101000000000000000000000000000008070101000000000000000000000000000000001001"
      "00000000000000000000000000000000110100000000000000000000000000000000ffc00011080010001003"
      "011200021200031200ffda000c03010002110311003f003f940009794000ffd9";
  std::string bytes;
  for (std::size_t i = 0; i < kHex.size(); i += 2) {
    bytes += static_cast<char>(std::stoi(std::string(kHex.substr(i, 2)), nullptr, 16));
  }
  return bytes;
}

std::string image_error(std::string_view file) {
  const auto image = decode_image(bytes_of(file), "x");
  return image ? "" : image.error().message();
}

TEST(Image, APgmIsReadAndSurvivesPng) {
  const Image image = decode_image(bytes_of("P5 2 1 255\n\x10\xF0"), "x").value();
  EXPECT_THAT(image.rgba, testing::ElementsAre(16, 16, 16, 255, 240, 240, 240, 255));
  const Image again = decode_image(encode_png(image), "x").value();
  EXPECT_EQ(again.width, 2);
  EXPECT_EQ(again.rgba, image.rgba);
}

TEST(Image, AJpegIsTurnedAsExifSays) {
  // From the standard: which stored quarters are seen at the top left and the top right.
  const std::array<std::array<int, 2>, 8> seen{
      {{0, 1}, {1, 0}, {3, 2}, {2, 3}, {0, 2}, {2, 0}, {3, 1}, {1, 3}}};
  for (char orientation = 1; orientation <= 8; ++orientation) {
    const std::string tiff =
        orientation % 2 == 0
            ? "MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"s + orientation + "\0\0"s
            : "II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0"s + orientation + "\0\0\0"s;
    const std::string file = quartered_jpeg().insert(2, "\xFF\xE1\0\x1E"s + "Exif\0\0"s + tiff);
    const Image image = decode_image(bytes_of(file), "x").value();
    EXPECT_NEAR(image.rgba[0], 80 * seen[orientation - 1][0], 10) << int{orientation};
    EXPECT_NEAR(image.rgba[4 * 15], 80 * seen[orientation - 1][1], 10) << int{orientation};
  }
}

TEST(Image, EveryTruncationIsRefused) {
  const std::vector<std::byte> png = encode_png({2, 2, std::vector<std::uint8_t>(16, 9)});
  const std::string text(reinterpret_cast<const char*>(png.data()), png.size());
  // The last 12 bytes of a PNG only mark its end.
  for (const std::string& file :
       {text.substr(0, text.size() - 12), quartered_jpeg(), "P5 2 2 255\nabcd"s}) {
    for (std::size_t size = 0; size < file.size(); ++size) {
      EXPECT_THAT(image_error(file.substr(0, size)), testing::StartsWith("x: ")) << file[1] << size;
    }
  }
}

TEST(Image, AnErrorSaysWhatTheFileIsNot) {
  EXPECT_EQ(image_error("GIF89a"), "x: this is not a PNG, JPEG, or binary PGM or PPM image");
  EXPECT_THAT(image_error("P5 20000 20000 255\n."),
              testing::HasSubstr("20000 x 20000 pixels are past"));
}

}  // namespace
}  // namespace tarsus::test
