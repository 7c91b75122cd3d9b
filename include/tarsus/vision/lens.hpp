#pragma once

#include <array>

#include "tarsus/core/math.hpp"
#include "tarsus/core/vec3.hpp"
#include "tarsus/vision/image_view.hpp"

namespace tarsus {

/// A camera's intrinsics, in pixels. Its space is glTF's: x right, y up, looking along -z.
struct Lens {
  double focal_x = 0;
  double focal_y = 0;
  ImagePoint centre;
  /// k1, k2, p1, p2 and k3, as OpenCV's calibration gives them.
  std::array<double, 5> distortion{};
  /// Whether the frames are flipped left to right.
  bool mirrored = false;

  /// The centred lens that sees `radians` across the longer side of a frame.
  [[nodiscard]] static Lens from_field_of_view(double radians, int width, int height) noexcept {
    const SinCos<double> half = sin_cos(radians / 2);
    const double focal = (width > height ? width : height) / 2.0 * half.cos / half.sin;
    return {focal, focal, {width / 2.0, height / 2.0}};
  }

  /// Where a point of camera space is seen. Requires point.z < 0.
  [[nodiscard]] constexpr ImagePoint project(Vec3d point) const noexcept {
    const double x = (mirrored ? point.x : -point.x) / point.z;
    const double y = point.y / point.z;
    const auto [k1, k2, p1, p2, k3] = distortion;
    const double r2 = x * x + y * y;
    const double radial = 1 + r2 * (k1 + r2 * (k2 + r2 * k3));
    return {centre.x + focal_x * (x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x)),
            centre.y + focal_y * (y * radial + 2 * p2 * x * y + p1 * (r2 + 2 * y * y))};
  }
};

}  // namespace tarsus
