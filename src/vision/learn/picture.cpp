#include "tarsus/vision/picture.hpp"

#include "vision/learn/texture.hpp"
#include "vision/learn/views.hpp"

namespace tarsus {
namespace detail::vision {
namespace {

constexpr int kShortestSide = 32;
/// Larger pictures are halved: no frame shows more of them.
constexpr int kMostPicturePixels = 1 << 20;

/// 255 where the image is opaque and 0 where it is not; empty if all of it is.
std::optional<Plane> opacity_of(const ImageView& image) {
  if (image.format != PixelFormat::kRgba) return std::nullopt;
  const std::size_t stride = image.stride != 0 ? image.stride : std::size_t{4} * image.width;
  Plane opacity;
  opacity.resize(image.width, image.height);
  std::uint8_t least = 255;
  for (int y = 0; y < image.height; ++y) {
    const std::uint8_t* const alpha = &image.bytes[y * stride + 3];
    std::uint8_t* const out = opacity.row(y);
    for (int x = 0; x < image.width; ++x) least &= out[x] = alpha[4 * x] < 128 ? 0 : 255;
  }
  if (least != 0) return std::nullopt;
  opacity.fill_margin();
  return opacity;
}

Pyramid pyramid_from(Plane first) {
  Pyramid pyramid(1);
  pyramid[0] = std::move(first);
  build_levels(pyramid);
  return pyramid;
}

/// Leaves kAbsent in just those pixels that something transparent has bled into.
void mark_absent(Plane& level, const Plane* opacity) {
  const int width = level.width();
  for (int y = 0; y < level.height(); ++y) {
    std::uint8_t* const pixels = level.row(y);
    for (int x = 0; x < width; ++x) pixels[x] = std::max<std::uint8_t>(pixels[x], kAbsent + 1);
    for (int x = 0; opacity != nullptr && x < width; ++x) {
      if (opacity->row(y)[x] < 250) pixels[x] = kAbsent;
    }
  }
  level.fill_margin();
}

void store_pixels(const ImageView& image, Reference& picture) {
  Plane grey;
  copy_as_grey(image, grey);
  Pyramid levels = pyramid_from(std::move(grey));
  std::optional<Plane> opacity = opacity_of(image);
  const Pyramid opacities = opacity ? pyramid_from(std::move(*opacity)) : Pyramid();
  for (std::size_t i = 0; i < levels.size(); ++i) {
    if (levels[i].width() * levels[i].height() > kMostPicturePixels) continue;
    if (picture.levels.empty()) {
      picture.size = Point{1.0 * image.width, 1.0 * image.height} * (1 / level_scale(i));
    }
    mark_absent(levels[i], opacity ? &opacities[i] : nullptr);
    picture.texture.push_back(map_texture(levels[i]));
    picture.levels.push_back(std::move(levels[i]));
  }
}

}  // namespace
}  // namespace detail::vision

Result<Picture> Picture::learn(const ImageView& image, double width) {
  namespace vision = detail::vision;
  if (auto checked = vision::check_view(image); !checked) return failure(checked.error());
  if (!(width > 0) || !std::isfinite(width)) {
    return failure(ErrorCode::kInvalidArgument, "the picture's width must be more than 0");
  }
  if (std::min(image.width, image.height) < vision::kShortestSide) {
    return failure(ErrorCode::kBadInput, "the picture has " + std::to_string(image.width) + " x " +
                                             std::to_string(image.height) +
                                             " pixels, and needs at least " +
                                             std::to_string(vision::kShortestSide) + " each way");
  }

  const auto picture = std::make_shared<vision::Reference>();
  vision::store_pixels(image, *picture);
  picture->pixel_length = width / picture->size.x;
  picture->warning = vision::judge_texture(*picture);
  picture->index = vision::FeatureIndex(vision::describe_views(*picture));
  if (picture->index.size() == 0) {
    const std::string why = picture->warning.empty() ? "it is too narrow" : picture->warning;
    return failure(ErrorCode::kBadInput, "there is nothing to track: " + why);
  }
  return Picture(picture);
}

double Picture::width() const noexcept { return reference_->size.x * reference_->pixel_length; }

double Picture::height() const noexcept { return reference_->size.y * reference_->pixel_length; }

const std::string& Picture::warning() const noexcept { return reference_->warning; }

}  // namespace tarsus
