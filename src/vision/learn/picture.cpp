#include "tarsus/vision/picture.hpp"

#include <optional>

#include "vision/reference.hpp"

namespace tarsus {
namespace detail::vision {
namespace {

constexpr int kShortestSide = 32;
constexpr std::uint8_t kOpaque = 250;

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

/// All but the features.
ImageTarget prepare(Pyramid levels, const Pyramid& opacities) {
  ImageTarget target = target_from_levels(std::move(levels), opacities);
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

/// Requires its levels and its pixel's length.
Result<Cone> cone_of(const ImageTarget& target, const Wrapping& wrapping) {
  const auto refuse = [](const std::string& why) {
    return failure(ErrorCode::kInvalidArgument, why);
  };
  const double top = wrapping.diameter / 2 / target.pixel_length;
  const double bottom =
      wrapping.bottom_diameter.value_or(wrapping.diameter) / 2 / target.pixel_length;
  if (!(top > 0 && bottom > 0 && top + bottom < 1e9))
    return refuse("a label's diameters must be more than 0");

  // A cone's label is a fan, which does not fill its image.
  const GreyImage& image = target.levels[0];
  const auto is_absent = [&](int y) { return image.row(y)[image.width() / 2] == kAbsent; };
  int first = 0;
  int end = image.height();
  while (top != bottom && first + 1 < end && is_absent(first)) ++first;
  while (top != bottom && first + 1 < end && is_absent(end - 1)) --end;
  const Cone cone =
      Cone::between({target.size.x / 2, (first + end) / 2.0}, (end - first) / 2.0, top, bottom);
  if (std::abs(cone.flare) > 0.9)
    return refuse("the diameters differ by more than a label of this height can span");

  // Real labels overlap a little at the seam.
  constexpr double kMostTurns = 1.15;
  const double turns = cone.polar({target.size.x, cone.centre.y}).x / kPi;
  if (turns > kMostTurns) {
    return refuse("the label would go " +
                  std::to_string(static_cast<int>(std::min(360 * turns, 1e9))) +
                  " degrees round. Give its width as it lies flat, in the unit of the diameter");
  }
  return cone;
}

}  // namespace

ImageTarget target_from_levels(Pyramid levels, const Pyramid& opacities) {
  const Point size{1.0 * levels[0].width(), 1.0 * levels[0].height()};
  ImageTarget target;
  for (std::size_t i = 0; i < levels.size(); ++i) {
    if (levels[i].width() * levels[i].height() > kMostTargetPixels) continue;
    if (target.levels.empty()) target.size = size * (1 / level_scale(i));
    mark_absent(levels[i], opacities.empty() ? nullptr : &opacities[i]);
    target.texture.push_back(map_texture(levels[i]));
    target.levels.push_back(std::move(levels[i]));
  }
  return target;
}

}  // namespace detail::vision

Result<Picture> Picture::learn(const ImageView& image, double width,
                               const std::optional<Wrapping>& wrapping) {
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
  if (wrapping) {
    const Result<vision::Cone> cone = vision::cone_of(*target, *wrapping);
    if (!cone) return failure(cone.error());
    target->wrapping = *cone;
  }
  target->features = vision::describe_views(*target);
  if (target->features.keypoints.empty()) {
    const std::string why = target->warning.empty() ? "it is too narrow" : target->warning;
    return failure(ErrorCode::kBadInput, "there is nothing to track: " + why);
  }
  return Picture(target);
}

double Picture::width() const noexcept { return target_->size.x * target_->pixel_length; }

double Picture::height() const noexcept { return target_->size.y * target_->pixel_length; }

std::optional<Wrapping> Picture::wrapping() const noexcept {
  const detail::vision::Cone* const cone = target_->cone();
  if (!cone) return std::nullopt;
  const auto diameter = [&](double down) {
    return 2 * (cone->radius + cone->flare * down) * target_->pixel_length;
  };
  return Wrapping{diameter(-cone->reach), diameter(cone->reach)};
}

PictureMesh Picture::mesh() const {
  const detail::vision::Cone* const cone = target_->cone();
  if (!cone) {
    const double x = width() / 2;
    const double z = height() / 2;
    return {{{-x, 0, -z}, {-x, 0, z}, {x, 0, z}, {x, 0, -z}}, {0, 1, 2, 0, 2, 3}};
  }
  constexpr int kSides = 48;
  PictureMesh mesh;
  for (int side = 0; side < kSides; ++side) {
    for (const double down : {-cone->reach, cone->reach}) {
      const Vec3d point = cone->point_at({2 * kPi * side / kSides, down}) * target_->pixel_length;
      mesh.positions.push_back({point.x, -point.y, -point.z});
    }
    const int top = 2 * side;
    const int next = (top + 2) % (2 * kSides);
    // The side, and a piece of each end.
    for (const int corner :
         {top, top + 1, next + 1, top, next + 1, next, 0, top, next, 1, next + 1, top + 1})
      mesh.indices.push_back(static_cast<std::uint16_t>(corner));
  }
  return mesh;
}

const std::string& Picture::warning() const noexcept { return target_->warning; }

}  // namespace tarsus
