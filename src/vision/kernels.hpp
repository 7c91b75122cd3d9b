#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tarsus/core/matrix.hpp"
#include "vision/plane.hpp"

// The loops over pixels, compiled for each instruction set. Unlike anim's, their sums depend on the
// vector width in the last bits.

namespace tarsus::detail::vision {

/// Float buffers that kernels write need this many spare elements.
inline constexpr int kSpareLanes = 8;

/// In a target's planes, the grey level of what is not part of it.
inline constexpr std::uint8_t kAbsent = 0;

/// How to resample a plane. Coordinates here count from pixel centres.
struct Resampling {
  Mat3 plane_from_output;
  /// Each output is the mean of this many samples, a step apart and centred on it.
  int taps = 1;
  float step_x = 0;
  float step_y = 0;
};

struct Corner {
  float strength = 0;
  std::int16_t x = 0;
  std::int16_t y = 0;
};

using Descriptor = std::array<std::uint64_t, 4>;

/// What a corner looks like, rotated so that its brighter side is along +x.
struct OrientedDescriptor {
  Descriptor bits;
  /// That side's direction in the image.
  float cos = 1;
  float sin = 0;
};

/// How far from its corner an appearance reaches, in pixels.
inline constexpr float kDescriptorRadius = 12;

/// The images that a patch is explained by, and last the patch itself.
enum Channel : std::uint8_t {
  kOne,
  kExpected,
  kExpectedXx,
  kExpectedXy,
  kExpectedYy,
  kSeenX,
  kSeenY,
  kSeen,
  kChannels,
};

/// The sums over a patch of each product of two channels, in the upper triangle.
using Moments = std::array<std::array<float, kChannels>, kChannels>;

inline constexpr int kSmallPatch = 8;
inline constexpr int kLargePatch = 16;

struct Kernels {
  /// BT.601 luma.
  void (*rgba_to_grey)(const std::uint8_t* rgba, int count, std::uint8_t* grey);
  /// Filters by 1 3 3 1 each way. `half` has its size.
  void (*halve)(const GreyImage& plane, GreyImage& half);
  /// Filters by 1 4 6 4 1 each way. `smoothed` has its size.
  void (*smooth)(const GreyImage& plane, GreyImage& smoothed);
  /// Writes packed rows, with NaN wherever a sample is outside the plane or touches kAbsent.
  /// Requires columns >= 8.
  void (*resample)(const GreyImage& plane, const Resampling& how, int columns, int rows,
                   float* out);
  /// Appends the local maxima of corner strength that exceed `least`, in the order of rows.
  void (*find_corners)(const GreyImage& smoothed, float least, std::vector<float>& scratch,
                       std::vector<Corner>& corners);
  OrientedDescriptor (*describe)(const GreyImage& smoothed, int x, int y);
  /// The Hamming distance from `bits` to each of the others.
  void (*distances)(const Descriptor& bits, std::span<const Descriptor* const> others,
                    std::uint16_t* out);
  /// Compares the square of `size` pixels at (x, y) with `expected`, which has one more pixel on
  /// each side. Leaves out pixels next to a NaN. Grey levels are less 128.
  void (*moments)(const float* expected, int size, const GreyImage& frame, int x, int y,
                  Moments& out);
};

/// Those of the best instruction set that this CPU has.
[[nodiscard]] const Kernels& kernels();

}  // namespace tarsus::detail::vision
