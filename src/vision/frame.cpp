#include "vision/frame.hpp"

namespace tarsus::detail::vision {
namespace {

bool distorts(const Lens& lens) { return lens.distortion != Lens().distortion; }

/// Where a lens shows what a pinhole of its focal lengths has at `offset` from its centre.
Point shown_at(Point offset, const Lens& lens) {
  return lens.project({offset.x / lens.focal_x, -offset.y / lens.focal_y, -1});
}

}  // namespace

void flip(GreyImage& image) {
  for (int y = 0; y < image.height(); ++y) std::reverse(image.row(y), image.row(y) + image.width());
  image.fill_margin();
}

void PinholeFrame::map_sources(const Lens& lens) {
  // As far each way as the frame reaches, unless the polynomial turns back or the edges, which a
  // wide lens squeezes, would take most of the time.
  constexpr double kMostGrowth = 1.4;
  const auto reach = [&](Point way, int side) {
    int pixels = 1;
    for (double last = 0; pixels < kMostGrowth * side / 2; ++pixels) {
      const Point at = shown_at(way * pixels, lens);
      const double out = squared_length(at - lens.centre);
      if (!(out > last && at.x > 0 && at.y > 0 && at.x < width_ && at.y < height_)) break;
      last = out;
    }
    return pixels;
  };
  const int left = reach({-1, 0}, width_);
  const int top = reach({0, -1}, height_);
  centre_ = {1.0 * left, 1.0 * top};
  levels_[0].resize(left + reach({1, 0}, width_), top + reach({0, 1}, height_));
  sources_.clear();
  for (int y = 0; y < levels_[0].height(); ++y) {
    for (int x = 0; x < levels_[0].width(); ++x) {
      const Point at = shown_at(Point{x + 0.5, y + 0.5} - centre_, lens) - Point{0.5, 0.5};
      Source& source = sources_.emplace_back();
      if (!(at.x >= 0 && at.y >= 0 && at.x < width_ && at.y < height_)) continue;
      const auto across = static_cast<int>(std::nearbyint(at.x * 256));
      const auto down = static_cast<int>(std::nearbyint(at.y * 256));
      source = {static_cast<std::int32_t>(down / 256 * given_.stride() + across / 256),
                static_cast<std::uint8_t>(across), static_cast<std::uint8_t>(down)};
    }
  }
}

bool PinholeFrame::take(const ImageView& image, const Lens& lens) {
  const bool is_as_before = image.width == width_ && image.height == height_;
  width_ = image.width;
  height_ = image.height;
  GreyImage& first = levels_[0];
  copy_as_grey(image, distorts(lens) ? given_ : first);
  if (distorts(lens)) {
    if (!is_as_before) map_sources(lens);
    const Source* source = sources_.data();
    for (int y = 0; y < first.height(); ++y) {
      for (std::uint8_t& pixel : std::span(first.row(y), static_cast<std::size_t>(first.width()))) {
        const auto [offset, right, down] = *source++;
        const auto along = [&, part = right](const std::uint8_t* from) {
          return from[0] * 256 + (from[1] - from[0]) * part;
        };
        // White counts as glare, which says nothing of a target.
        pixel = 255;
        if (offset < 0) continue;
        const int above = along(given_.row(0) + offset);
        pixel = static_cast<std::uint8_t>(
            (above * 256 + (along(given_.row(1) + offset) - above) * down + 32768) >> 16);
      }
    }
    first.fill_margin();
  } else if (lens.mirrored) {
    flip(first);
  }
  build_levels(levels_);
  return is_as_before;
}

Lens PinholeFrame::pinhole(const Lens& lens) const {
  const Point centre = lens.mirrored ? Point{width_ - lens.centre.x, lens.centre.y} : lens.centre;
  return {lens.focal_x, lens.focal_y, distorts(lens) ? centre_ : centre};
}

Point PinholeFrame::as_given(Point at, const Lens& lens) const {
  if (distorts(lens)) return shown_at(at - centre_, lens);
  return lens.mirrored ? Point{width_ - at.x, at.y} : at;
}

}  // namespace tarsus::detail::vision
