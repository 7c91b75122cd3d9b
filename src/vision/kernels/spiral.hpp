#pragma once

#include <array>
#include <cstddef>

#include "vision/kernels.hpp"

namespace tarsus::detail::vision {

inline constexpr int kSpiralPoints = 64;

/// Where an appearance is sampled: a sunflower's spiral, which fills a disc evenly. A point's
/// neighbours are a Fibonacci number of places on, so comparing neighbours needs no shuffle.
struct Spiral {
  std::array<float, kSpiralPoints> x{};
  std::array<float, kSpiralPoints> y{};
};

inline constexpr Spiral kSpiral = [] {
  constexpr double kGoldenCos = -0.7373688780783197;
  constexpr double kGoldenSin = 0.6754902942615238;
  Spiral spiral;
  double cos = 1;
  double sin = 0;
  for (std::size_t i = 0; i < kSpiralPoints; ++i) {
    const double area_fraction = (static_cast<double>(i) + 0.5) / kSpiralPoints;
    double root = 1;
    for (int step = 0; step < 12; ++step) root = (root + area_fraction / root) / 2;
    spiral.x[i] = static_cast<float>(kDescriptorRadius * root * cos);
    spiral.y[i] = static_cast<float>(kDescriptorRadius * root * sin);
    const double turned = cos * kGoldenCos - sin * kGoldenSin;
    sin = sin * kGoldenCos + cos * kGoldenSin;
    cos = turned;
  }
  return spiral;
}();

/// Each word of a descriptor compares every point with the one so many places on.
inline constexpr std::array<int, 4> kSpiralSteps{3, 8, 13, 18};

}  // namespace tarsus::detail::vision
