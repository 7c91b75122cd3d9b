#pragma once

#include <array>
#include <fstream>
#include <optional>
#include <string>

#include "tarsus/formats/image.hpp"
#include "tarsus/vision/tracker.hpp"
#include "vision/scene.hpp"

// The Oxford photographs, with their published homographies.

namespace tarsus::test {

inline constexpr std::array<const char*, 5> kOxfordSets{"graf", "wall", "boat", "bikes", "leuven"};

inline std::string oxford_path(const std::string& set, int number) {
  return TARSUS_SHARED_DIR "/vision/oxford/" + set + "/img" + std::to_string(number) + ".png";
}

/// The green of an image file; empty if it cannot be read.
inline Grey read_grey(const std::string& path) {
  const Result<Image> image = read_image(path);
  if (!image) return {};
  Grey grey{image->width, image->height, {}};
  for (std::size_t i = 1; i < image->rgba.size(); i += 4) grey.pixels.push_back(image->rgba[i]);
  return grey;
}

/// Where the published matrix puts the corners of a set's first image in another.
inline std::array<ImagePoint, 4> published_corners(const std::string& set, int number,
                                                   const Grey& first) {
  std::ifstream file(TARSUS_SHARED_DIR "/vision/oxford/" + set + "/H1to" + std::to_string(number) +
                     "p.txt");
  std::array<double, 9> h{};
  for (double& value : h) file >> value;
  // The matrices count from the centre of the first pixel.
  const auto mapped = [&](int right, int down) {
    const double x = right - 0.5;
    const double y = down - 0.5;
    return ImagePoint{h[0] * x + h[1] * y + h[2], h[3] * x + h[4] * y + h[5]} *
               (1 / (h[6] * x + h[7] * y + h[8])) +
           ImagePoint{0.5, 0.5};
  };
  return {mapped(0, 0), mapped(first.width, 0), mapped(first.width, first.height),
          mapped(0, first.height)};
}

/// The corners of `picture` in a single photograph, if it is found there.
inline std::optional<std::array<ImagePoint, 4>> find_once(const Picture& picture,
                                                          const Grey& frame) {
  PictureTracker tracker;
  if (!tracker.add(picture) || !tracker.track(frame.view(), 0) || !tracker.sightings()[0].found) {
    return std::nullopt;
  }
  return tracker.sightings()[0].corners;
}

}  // namespace tarsus::test
