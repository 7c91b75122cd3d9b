#include "tarsus/vision/picture.hpp"

#include <optional>

#include "vision/reference.hpp"

namespace tarsus {
namespace detail::vision {
namespace {

constexpr int kShortestSide = 32;
constexpr std::uint8_t kOpaque = 250;
/// Larger targets are halved: no frame shows more of them.
constexpr int kMostTargetPixels = 1 << 20;

/// The image's alpha; empty if none of it is transparent.
std::optional<GreyImage> opacity_of(const ImageView& image) {
  if (image.format != PixelFormat::kRgba) return std::nullopt;
  GreyImage opacity;
  opacity.resize(image.width, image.height);
  std::uint8_t least = 255;
  for (int y = 0; y < image.height; ++y) {
    const std::uint8_t* const pixels = &image.bytes[y * stride_of(image)];
    std::uint8_t* const out = opacity.row(y);
    for (int x = 0; x < image.width; ++x) {
      out[x] = pixels[4 * x + 3];
      least = std::min(least, out[x]);
    }
  }
  if (least >= kOpaque) return std::nullopt;
  opacity.fill_margin();
  return opacity;
}

void lay_on_white(const GreyImage& opacity, GreyImage& grey) {
  for (int y = 0; y < grey.height(); ++y) {
    for (int x = 0; x < grey.width(); ++x) {
      grey.row(y)[x] =
          static_cast<std::uint8_t>(255 - (255 - grey.row(y)[x]) * opacity.row(y)[x] / 255);
    }
  }
  grey.fill_margin();
}

Pyramid pyramid_from(GreyImage first) {
  Pyramid pyramid(1);
  pyramid[0] = std::move(first);
  build_levels(pyramid);
  return pyramid;
}

/// Leaves kAbsent in just those pixels that something transparent has bled into.
void mark_absent(GreyImage& level, const GreyImage* opacity) {
  const int width = level.width();
  for (int y = 0; y < level.height(); ++y) {
    std::uint8_t* const pixels = level.row(y);
    for (int x = 0; x < width; ++x) pixels[x] = std::max<std::uint8_t>(pixels[x], kAbsent + 1);
    for (int x = 0; opacity != nullptr && x < width; ++x) {
      if (opacity->row(y)[x] < kOpaque) pixels[x] = kAbsent;
    }
  }
  level.fill_margin();
}

/// All but the features. `opacities` is empty if the whole target counts.
ImageTarget prepare(Pyramid levels, const Pyramid& opacities) {
  const Point size{1.0 * levels[0].width(), 1.0 * levels[0].height()};
  ImageTarget target;
  for (std::size_t i = 0; i < levels.size(); ++i) {
    if (levels[i].width() * levels[i].height() > kMostTargetPixels) continue;
    if (target.levels.empty()) target.size = size * (1 / level_scale(i));
    mark_absent(levels[i], opacities.empty() ? nullptr : &opacities[i]);
    target.texture.push_back(map_texture(levels[i]));
    target.levels.push_back(std::move(levels[i]));
  }
  target.warning = texture_warning(target);
  return target;
}

ImageTarget prepare(const ImageView& image) {
  GreyImage grey;
  copy_as_grey(image, grey);
  if (const std::optional<GreyImage> opacity = opacity_of(image)) {
    ImageTarget cut_out = prepare(pyramid_from(grey), pyramid_from(*opacity));
    if (cut_out.warning.empty()) return cut_out;
    // A logo has little but its outline, and that shows only against the paper.
    lay_on_white(*opacity, grey);
  }
  return prepare(pyramid_from(std::move(grey)), {});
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

  const auto target = std::make_shared<vision::ImageTarget>(vision::prepare(image));
  target->pixel_length = width / target->size.x;
  target->index = vision::FeatureIndex(vision::describe_views(*target));
  if (target->index.size() == 0) {
    const std::string why = target->warning.empty() ? "it is too narrow" : target->warning;
    return failure(ErrorCode::kBadInput, "there is nothing to track: " + why);
  }
  return Picture(target);
}

double Picture::width() const noexcept { return target_->size.x * target_->pixel_length; }

double Picture::height() const noexcept { return target_->size.y * target_->pixel_length; }

const std::string& Picture::warning() const noexcept { return target_->warning; }

}  // namespace tarsus
