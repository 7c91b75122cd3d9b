#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "tarsus/core/transform.hpp"
#include "tarsus/vision/lens.hpp"

// A camera that films flat pictures, for tests and benchmarks. It shares no code with `vision`: it
// casts rays, and averages them over each pixel and over the exposure.

namespace tarsus::test {

struct Grey {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> pixels;

  [[nodiscard]] ImageView view() const { return {pixels, width, height}; }
};

/// Between its pixels too.
[[nodiscard]] float grey_at(const Grey& image, double x, double y);

/// Overlapping discs and bars of every size, whose statistics are much like a photograph's.
[[nodiscard]] Grey collage(int width, int height, std::uint32_t seed);

inline constexpr int kFrameWidth = 640;
inline constexpr int kFrameHeight = 480;
/// Sees 45 degrees from top to bottom: what MindAR assumes, and not the tracker's default.
inline constexpr Lens kTrueLens{579.41, 579.41, {kFrameWidth / 2.0, kFrameHeight / 2.0}};

/// Where a picture of width 1 is, in terms that are easy to picture.
struct Stance {
  /// The share of the frame's width that it would span if it faced the camera.
  double size = 0.5;
  /// Of its centre from the frame's, in pixels.
  ImagePoint offset;
  /// Radians from facing the camera, about an axis at `heading` from the frame's x.
  double tilt = 0;
  double heading = 0;
  double roll = 0;

  [[nodiscard]] Transformd camera_from_picture() const;
};

struct Print {
  const Grey* picture = nullptr;
  Transformd camera_from_picture;
  /// The share of it, in a band from one side, behind something else.
  double cover = 0;

  [[nodiscard]] std::array<ImagePoint, 4> corners() const;
};

struct Exposure {
  double light = 1;
  /// The streak that each point leaves, in pixels.
  ImagePoint blur;
  /// The standard deviation of the sensor's noise, in grey levels.
  double noise = 3;
};

/// The light that reaches the sensor, before noise.
[[nodiscard]] std::vector<float> illuminate(const Grey& background, std::span<const Print> prints,
                                            const Exposure& exposure);
[[nodiscard]] Grey develop(std::span<const float> light, double noise, std::uint32_t seed);

[[nodiscard]] inline Grey photograph(const Grey& background, std::span<const Print> prints,
                                     const Exposure& exposure, std::uint32_t seed) {
  return develop(illuminate(background, prints, exposure), exposure.noise, seed);
}

/// The mean distance between two sets of corners.
[[nodiscard]] double corner_error(const std::array<ImagePoint, 4>& a,
                                  const std::array<ImagePoint, 4>& b);

/// Where the corners of `picture`, of width 1, are seen through a lens.
[[nodiscard]] std::array<ImagePoint, 4> project_corners(const Grey& picture,
                                                        const Transformd& camera_from_picture,
                                                        const Lens& lens);

}  // namespace tarsus::test
