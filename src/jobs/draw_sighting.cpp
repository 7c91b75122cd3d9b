#include "jobs/draw_sighting.hpp"

#include <algorithm>
#include <cmath>

namespace tarsus {
namespace {

using Ink = std::array<double, 4>;

/// A smooth line with round ends.
void draw_stroke(ImagePoint from, ImagePoint to, double radius, const Ink& ink, Image& image) {
  const ImagePoint along = to - from;
  const double squared = along.x * along.x + along.y * along.y;
  if (!std::isfinite(squared)) return;
  const auto within = [](double value, int size) {
    return static_cast<int>(std::clamp(value, 0.0, size - 1.0));
  };
  const double reach = radius + 1;
  const int left = within(std::min(from.x, to.x) - reach, image.width);
  const int right = within(std::max(from.x, to.x) + reach, image.width);
  const int bottom = within(std::max(from.y, to.y) + reach, image.height);
  for (int y = within(std::min(from.y, to.y) - reach, image.height); y <= bottom; ++y) {
    for (int x = left; x <= right; ++x) {
      const ImagePoint offset = ImagePoint{x + 0.5, y + 0.5} - from;
      const double fraction = (offset.x * along.x + offset.y * along.y) / std::max(squared, 1e-9);
      const ImagePoint apart = offset - along * std::clamp(fraction, 0.0, 1.0);
      const double cover =
          std::min(radius + 0.5 - std::sqrt(apart.x * apart.x + apart.y * apart.y), 1.0);
      if (cover <= 0) continue;
      std::uint8_t* const pixel = &image.rgba[4 * (static_cast<std::size_t>(y) * image.width + x)];
      for (std::size_t c = 0; c < ink.size(); ++c) {
        pixel[c] = static_cast<std::uint8_t>(std::lerp(pixel[c], ink[c], cover));
      }
    }
  }
}

}  // namespace

void draw_sighting(const Sighting& sighting, const Picture& picture, const Lens& lens,
                   Image& frame) {
  constexpr Ink kYellow{255, 214, 0, 255};
  constexpr std::array<Ink, 3> kAxisInks{
      {{255, 50, 50, 255}, {40, 220, 70, 255}, {60, 120, 255, 255}}};
  const double radius = std::max(std::max(frame.width, frame.height) / 640.0, 0.75);
  for (const ImagePoint patch : sighting.patches)
    draw_stroke(patch, patch, 1.5 * radius, kYellow, frame);
  const auto draw_line = [&](Vec3d from, Vec3d to, double thickness, const Ink& ink) {
    // In pieces, since a lens may bend it.
    constexpr int kPieces = 8;
    for (int piece = 0; piece < kPieces; ++piece) {
      const auto at = [&](int end) {
        return transform_point(sighting.camera_from_picture,
                               from + (to - from) * (1.0 * end / kPieces));
      };
      if (at(piece).z < 0 && at(piece + 1).z < 0)
        draw_stroke(lens.project(at(piece)), lens.project(at(piece + 1)), thickness, ink, frame);
    }
  };
  const std::vector<Vec3d> points = picture.mesh().positions;
  // A body's points are those of its two rims in turn.
  const std::size_t step = picture.wrapping() ? 2 : 1;
  const Transformd& pose = sighting.camera_from_picture;
  const Vec3d eye = rotate(conjugate(pose.rotation), -pose.translation);
  for (std::size_t i = 0; i < points.size(); ++i) {
    // A rim shows where the side faces the camera, and all round if its end does.
    const Vec3d to_eye = eye - points[i];
    if (!picture.wrapping() || dot(to_eye, points[i] * Vec3d{1, 0, 1}) > 0 ||
        to_eye.y * points[i].y > 0)
      draw_line(points[i], points[(i + step) % points.size()], radius, kYellow);
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    Vec3d tip;
    tip[axis] = picture.wrapping() ? picture.wrapping()->diameter / 2 : picture.width() / 4;
    draw_line({}, tip, 1.5 * radius, kAxisInks[axis]);
  }
}

}  // namespace tarsus
