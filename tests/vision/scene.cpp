#include "vision/scene.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace tarsus::test {
namespace {

template <class Pixel>
float bilinear(const Pixel* pixels, int width, int height, double x, double y) {
  x = std::clamp(x - 0.5, 0.0, width - 1.001);
  y = std::clamp(y - 0.5, 0.0, height - 1.001);
  const int column = static_cast<int>(x);
  const int row = static_cast<int>(y);
  const Pixel* const at = pixels + row * width + column;
  const double top = at[0] + (x - column) * (at[1] - at[0]);
  const double bottom = at[width] + (x - column) * (at[width + 1] - at[width]);
  return static_cast<float>(top + (y - row) * (bottom - top));
}

/// Where rays from the camera meet a print, in its pixels.
class Caster {
 public:
  explicit Caster(const Print& print)
      : turn_(to_matrix(conjugate(print.camera_from_picture.rotation))),
        eye_(turn_ * -print.camera_from_picture.translation),
        width_(print.picture->width),
        height_(print.picture->height) {}

  [[nodiscard]] ImagePoint hit(double x, double y) const {
    const Vec3d ray =
        turn_ * Vec3d{x - kTrueLens.centre.x, kTrueLens.centre.y - y, -kTrueLens.focal_x};
    if (ray.y >= 0) return {-1e9, -1e9};
    const Vec3d point = eye_ - ray * (eye_.y / ray.y);
    return {(point.x + 0.5) * width_, point.z * width_ + height_ / 2};
  }

  [[nodiscard]] bool within(ImagePoint at, double margin) const {
    return at.x >= -margin && at.y >= -margin && at.x < width_ + margin && at.y < height_ + margin;
  }

 private:
  Mat3d turn_;
  Vec3d eye_;
  double width_;
  double height_;
};

void paint(const Print& print, const Grey& background, std::vector<float>& light) {
  const Caster caster(print);
  const Grey& picture = *print.picture;
  for (int y = 0; y < kFrameHeight; ++y) {
    for (int x = 0; x < kFrameWidth; ++x) {
      const ImagePoint corner = caster.hit(x, y);
      if (!caster.within(corner, 40)) continue;
      const ImagePoint across = caster.hit(x + 1, y) - corner;
      const ImagePoint down = caster.hit(x, y + 1) - corner;
      const auto rays_along = [](ImagePoint side) {
        return static_cast<int>(std::clamp(std::abs(side.x) + std::abs(side.y), 2.0, 24.0));
      };
      const int columns = rays_along(across);
      const int rows = rays_along(down);
      float& pixel = light[y * kFrameWidth + x];
      float sum = 0;
      for (int v = 0; v < rows; ++v) {
        for (int u = 0; u < columns; ++u) {
          const ImagePoint at = corner + across * ((u + 0.5) / columns) + down * ((v + 0.5) / rows);
          if (!caster.within(at, 0)) {
            sum += pixel;
          } else if (at.x < print.cover * picture.width) {
            // Busy, and nearly still on the picture: the hardest cover to ignore.
            sum += grey_at(background, at.y * background.width / picture.height, at.x + x / 8.0);
          } else {
            sum += grey_at(picture, at.x, at.y);
          }
        }
      }
      pixel = sum / static_cast<float>(rows * columns);
    }
  }
}

std::vector<float> streaked(const std::vector<float>& sharp, ImagePoint blur) {
  const int moments = static_cast<int>(std::ceil(std::hypot(blur.x, blur.y))) + 1;
  std::vector<float> blurred(sharp.size());
  for (int moment = 0; moment < moments; ++moment) {
    const ImagePoint from = ImagePoint{0.5, 0.5} + blur * ((moment + 0.5) / moments - 0.5);
    for (int y = 0; y < kFrameHeight; ++y) {
      for (int x = 0; x < kFrameWidth; ++x) {
        blurred[y * kFrameWidth + x] +=
            bilinear(sharp.data(), kFrameWidth, kFrameHeight, x + from.x, y + from.y) /
            static_cast<float>(moments);
      }
    }
  }
  return blurred;
}

}  // namespace

float grey_at(const Grey& image, double x, double y) {
  return bilinear(image.pixels.data(), image.width, image.height, x, y);
}

Grey collage(int width, int height, std::uint32_t seed) {
  std::mt19937 random(seed);
  const auto unit = [&] { return static_cast<double>(random()) / 0x1p32; };
  Grey image{width, height,
             std::vector<std::uint8_t>(static_cast<std::size_t>(width) * height, 128)};
  const int shapes = width * height / 250;
  for (int shape = 0; shape < shapes; ++shape) {
    const double radius = std::min(4 * std::sqrt(shapes / (shape + 1.0)), 60.0);
    const ImagePoint centre{unit() * width, unit() * height};
    const auto [sin, cos] = sin_cos(unit() * kPi);
    const double grey = 15 + 215 * unit();
    const double thickness = radius * (0.2 + 0.5 * unit());
    const int reach = static_cast<int>(radius) + 2;
    const int left = static_cast<int>(centre.x) - reach;
    const int top = static_cast<int>(centre.y) - reach;
    for (int y = std::max(top, 0); y < std::min(top + 2 * reach, height); ++y) {
      for (int x = std::max(left, 0); x < std::min(left + 2 * reach, width); ++x) {
        const auto [u, v] = ImagePoint{x + 0.5, y + 0.5} - centre;
        const double inside =
            std::min(radius - std::sqrt(u * u + v * v),
                     shape % 2 == 0 ? radius : thickness - std::abs(u * cos + v * sin));
        std::uint8_t& pixel = image.pixels[y * width + x];
        pixel = static_cast<std::uint8_t>(pixel + (grey - pixel) * std::clamp(inside, 0.0, 1.0));
      }
    }
  }
  return image;
}

Transformd Stance::camera_from_picture() const {
  const double depth = kTrueLens.focal_x / (size * kFrameWidth);
  const double per_pixel = depth / kTrueLens.focal_x;
  return {{offset.x * per_pixel, -offset.y * per_pixel, -depth},
          Quatd::from_axis_angle({std::cos(heading), std::sin(heading), 0}, -tilt) *
              Quatd::from_axis_angle({0, 0, 1}, roll) * Quatd::from_axis_angle({1, 0, 0}, kPi / 2)};
}

std::array<ImagePoint, 4> project_corners(const Grey& picture,
                                          const Transformd& camera_from_picture, const Lens& lens) {
  const double depth = 0.5 * picture.height / picture.width;
  const auto seen = [&](double x, double z) {
    const Vec3d point = transform_point(camera_from_picture, {x, 0, z});
    return lens.centre +
           ImagePoint{lens.focal_x * point.x, -lens.focal_y * point.y} * (-1 / point.z);
  };
  return {seen(-0.5, -depth), seen(0.5, -depth), seen(0.5, depth), seen(-0.5, depth)};
}

std::array<ImagePoint, 4> Print::corners() const {
  return project_corners(*picture, camera_from_picture, kTrueLens);
}

std::vector<float> illuminate(const Grey& background, std::span<const Print> prints,
                              const Exposure& exposure) {
  std::vector<float> light(std::size_t{kFrameWidth} * kFrameHeight);
  const double scale =
      std::min(1.0 * background.width / kFrameWidth, 1.0 * background.height / kFrameHeight);
  for (int y = 0; y < kFrameHeight; ++y) {
    for (int x = 0; x < kFrameWidth; ++x) {
      light[y * kFrameWidth + x] = grey_at(background, (x + 0.5) * scale, (y + 0.5) * scale);
    }
  }
  for (const Print& print : prints) paint(print, background, light);
  if (exposure.blur.x != 0 || exposure.blur.y != 0) light = streaked(light, exposure.blur);
  for (float& value : light) value *= static_cast<float>(exposure.light);
  return light;
}

Grey develop(std::span<const float> light, double noise, std::uint32_t seed) {
  std::mt19937_64 random(seed);
  Grey frame{kFrameWidth, kFrameHeight, std::vector<std::uint8_t>(light.size())};
  for (std::size_t i = 0; i < light.size(); ++i) {
    // The sum of eight uniform bytes is close to normal, and the same in every standard library.
    const std::uint64_t bytes = random();
    const std::uint64_t pairs = (bytes & 0x00FF00FF00FF00FF) + (bytes >> 8 & 0x00FF00FF00FF00FF);
    const double normal = (static_cast<double>(pairs * 0x0001000100010001 >> 48) - 1020) / 209.02;
    frame.pixels[i] =
        static_cast<std::uint8_t>(std::clamp(light[i] + noise * normal + 0.5, 0.0, 255.0));
  }
  return frame;
}

double corner_error(const std::array<ImagePoint, 4>& a, const std::array<ImagePoint, 4>& b) {
  double sum = 0;
  for (std::size_t i = 0; i < 4; ++i) sum += std::hypot(a[i].x - b[i].x, a[i].y - b[i].y);
  return sum / 4;
}

}  // namespace tarsus::test
