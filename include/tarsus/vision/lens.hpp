#pragma once

#include "tarsus/core/math.hpp"
#include "tarsus/core/vec3.hpp"
#include "tarsus/vision/image_view.hpp"

namespace tarsus {

/// A pinhole camera's intrinsics, in pixels. Its space is glTF's: x right, y up, looking along -z.
struct Lens {
  double focal_x = 0;
  double focal_y = 0;
  ImagePoint centre;

  /// The centred lens that sees `radians` across the longer side of a frame.
  [[nodiscard]] static Lens from_field_of_view(double radians, int width, int height) noexcept {
    const SinCos<double> half = sin_cos(radians / 2);
    const double focal = (width > height ? width : height) / 2.0 * half.cos / half.sin;
    return {focal, focal, {width / 2.0, height / 2.0}};
  }

  /// Where a point of camera space is seen. Requires point.z < 0.
  [[nodiscard]] constexpr ImagePoint project(Vec3d point) const noexcept {
    return {centre.x - focal_x * point.x / point.z, centre.y + focal_y * point.y / point.z};
  }
};

}  // namespace tarsus
