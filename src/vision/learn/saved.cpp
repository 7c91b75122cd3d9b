#include <xxhash.h>

#include <cstring>

#include "tarsus/vision/picture.hpp"
#include "vision/reference.hpp"

// A learnt picture as bytes, all little-endian: a SavedHeader, the warning, the descriptors, six
// 16-bit numbers for each keypoint, the first level's pixels, and the XXH64 of all those. The
// descriptors are those of its version, so the pixels of an earlier one are described again.

namespace tarsus {
namespace {

namespace vision = detail::vision;

constexpr std::array<char, 8> kSavedMagic{'T', 'A', 'R', 'S', 'U', 'S', 'P', 'I'};
constexpr std::uint32_t kSavedVersion = 2;
/// Keypoints' steps in the target's longer side, and their axes' in a pixel.
constexpr double kPlaceSteps = 32000;
constexpr double kAxisSteps = 512;

struct SavedHeader {
  std::array<char, 8> magic = kSavedMagic;
  std::uint32_t version = kSavedVersion;
  std::uint32_t warning_bytes = 0;
  std::uint32_t features = 0;
  std::uint16_t width = 0;
  std::uint16_t height = 0;
  vision::Point size;
  double pixel_length = 0;
  /// With a radius of 0 if it is flat.
  vision::Cone cone;
};
static_assert(sizeof(SavedHeader) == 88);

using SavedKeypoint = std::array<std::int16_t, 6>;

std::uint64_t saved_size(const SavedHeader& header) {
  return sizeof(header) + std::uint64_t{header.warning_bytes} +
         std::uint64_t{header.features} * (sizeof(vision::Descriptor) + sizeof(SavedKeypoint)) +
         std::uint64_t{header.width} * header.height + sizeof(std::uint64_t);
}

bool is_possible(const SavedHeader& header) {
  const auto fits = [](double size, int pixels) {
    return pixels >= 1 && pixels <= kMaxImageSide && size >= pixels && size < pixels + 1;
  };
  const vision::Cone& cone = header.cone;
  return fits(header.size.x, header.width) && fits(header.size.y, header.height) &&
         header.features <= UINT16_MAX &&
         std::size_t{header.width} * header.height <= vision::kMostTargetPixels &&
         header.pixel_length > 0 &&
         std::isfinite(header.pixel_length + cone.centre.x + cone.centre.y + cone.reach +
                       cone.radius) &&
         (cone.radius == 0 ||
          (cone.radius > 1 && std::abs(cone.flare) > 1e-7 && std::abs(cone.flare) < 1));
}

}  // namespace

std::vector<std::byte> Picture::save() const {
  const vision::ImageTarget& target = *target_;
  const vision::GreyImage& image = target.levels[0];
  const auto& [descriptors, keypoints] = target.features;
  const SavedHeader header{.warning_bytes = static_cast<std::uint32_t>(target.warning.size()),
                           .features = static_cast<std::uint32_t>(keypoints.size()),
                           .width = static_cast<std::uint16_t>(image.width()),
                           .height = static_cast<std::uint16_t>(image.height()),
                           .size = target.size,
                           .pixel_length = target.pixel_length,
                           .cone = target.wrapping.value_or(vision::Cone{})};
  std::vector<std::byte> bytes(static_cast<std::size_t>(saved_size(header)));
  std::size_t at = 0;
  const auto put = [&](const void* from, std::size_t size) {
    std::memcpy(&bytes[at], from, size);
    at += size;
  };
  put(&header, sizeof(header));
  put(target.warning.data(), target.warning.size());
  put(descriptors.data(), descriptors.size() * sizeof(vision::Descriptor));
  for (const vision::Keypoint& keypoint : keypoints) {
    const vision::Point place =
        keypoint.at() * (kPlaceSteps / std::max(target.size.x, target.size.y));
    const vision::Point x = keypoint.axes().x * kAxisSteps;
    const vision::Point y = keypoint.axes().y * kAxisSteps;
    for (const double value : {place.x, place.y, x.x, x.y, y.x, y.y}) {
      const auto whole = static_cast<std::int16_t>(std::nearbyint(value));
      put(&whole, sizeof(whole));
    }
  }
  for (int y = 0; y < image.height(); ++y) put(image.row(y), header.width);
  const std::uint64_t checksum = XXH64(bytes.data(), at, 0);
  put(&checksum, sizeof(checksum));
  return bytes;
}

bool Picture::is_saved(Bytes bytes) noexcept {
  return bytes.size() >= sizeof(kSavedMagic) &&
         std::memcmp(bytes.data(), kSavedMagic.data(), sizeof(kSavedMagic)) == 0;
}

Result<Picture> Picture::load(Bytes bytes) {
  const auto refuse = [](const char* why) { return failure(ErrorCode::kBadInput, why); };
  if (!is_saved(bytes)) return refuse("this is not a learnt picture");
  SavedHeader header;
  std::size_t at = 0;
  const auto take = [&](void* to, std::size_t size) {
    std::memcpy(to, &bytes[at], size);
    at += size;
  };
  take(&header, std::min(sizeof(header), bytes.size()));
  if (header.version > kSavedVersion)
    return refuse("this picture was learnt by a later version of Tarsus");
  if (saved_size(header) > bytes.size()) return refuse("this learnt picture is cut short");
  std::uint64_t checksum = 0;
  std::memcpy(&checksum, bytes.last(sizeof(checksum)).data(), sizeof(checksum));
  if (checksum != XXH64(bytes.data(), bytes.size() - sizeof(checksum), 0) || !is_possible(header))
    return refuse("this learnt picture is damaged");

  std::string warning(header.warning_bytes, ' ');
  take(warning.data(), warning.size());
  vision::Features features{std::vector<vision::Descriptor>(header.features)};
  take(features.descriptors.data(), header.features * sizeof(vision::Descriptor));
  features.keypoints.reserve(header.features);
  for (std::uint32_t i = 0; i < header.features; ++i) {
    SavedKeypoint saved;
    take(&saved, sizeof(saved));
    const auto point = [&](std::size_t first, double step) {
      return vision::Point{saved[first] * step, saved[first + 1] * step};
    };
    features.keypoints.emplace_back(
        point(0, std::max(header.size.x, header.size.y) / kPlaceSteps),
        vision::Linear{point(2, 1 / kAxisSteps), point(4, 1 / kAxisSteps)});
  }

  vision::Pyramid levels(1);
  levels[0].resize(header.width, header.height);
  const bool is_cut_out = std::memchr(&bytes[at], vision::kAbsent,
                                      std::size_t{header.width} * header.height) != nullptr;
  for (int y = 0; y < header.height; ++y) take(levels[0].row(y), header.width);
  levels[0].fill_margin();
  vision::Pyramid opacities;
  if (is_cut_out) {
    opacities = levels;
    for (int y = 0; y < header.height; ++y) {
      for (std::uint8_t& pixel : std::span(opacities[0].row(y), header.width))
        pixel = pixel == vision::kAbsent ? 0 : 255;
    }
    opacities[0].fill_margin();
    build_levels(opacities);
  }
  build_levels(levels);

  const auto target = std::make_shared<vision::ImageTarget>(
      vision::target_from_levels(std::move(levels), opacities));
  target->size = header.size;
  target->pixel_length = header.pixel_length;
  if (header.cone.radius > 0) target->wrapping = header.cone;
  target->features =
      header.version == kSavedVersion ? std::move(features) : vision::describe_views(*target);
  target->warning = std::move(warning);
  return Picture(target);
}

}  // namespace tarsus
