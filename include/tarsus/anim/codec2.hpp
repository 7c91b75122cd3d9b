#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "tarsus/anim/format.hpp"

// The arithmetic of codec 2 that the decoder and the compressor must agree on to the bit.
// docs/format.md defines the terms.

namespace tarsus::detail::codec2 {

/// Seconds by which a frame that is held may show early.
inline constexpr double kFrameTolerance = 1e-9;

// In a segment a channel is a level, in units, plus a quartic and residuals, in ranges.
inline constexpr std::size_t kTerms = 5;
inline constexpr std::array<int, kTerms> kTermBits{8, 6, 4, 3, 3};
/// What the quartic counts a range as. Its largest value then just fits in 16 bits.
inline constexpr int kRangeBits = 11;
/// The height of each Chebyshev polynomial, for a coefficient of 1.
inline constexpr std::array<int, kTerms> kTermHeights{0, 720, 720, 512, 368};

/// The polynomials of degrees 2 to 4 at one of 181 places in a segment. Each word has its 16 bits
/// twice, so that loading it fills a vector.
using Bends = std::array<std::uint32_t, 3>;

inline constexpr int kBendSteps = 90;
inline constexpr auto kBends = [] {
  std::array<Bends, 2 * kBendSteps + 1> table{};
  for (std::int64_t x = -kBendSteps; x <= kBendSteps; ++x) {
    std::int64_t scale = kBendSteps;
    std::int64_t lower = 1;
    std::int64_t chebyshev = x;
    for (std::size_t term = 2; term < kTerms; ++term) {
      const std::int64_t next = 2 * x * chebyshev - lower * kBendSteps * kBendSteps;
      lower = chebyshev;
      chebyshev = next;
      scale *= kBendSteps;
      const std::int64_t height = kTermHeights[term];
      const std::int64_t rounded = (height * (chebyshev + scale) + scale / 2) / scale - height;
      table[static_cast<std::size_t>(x + kBendSteps)][term - 2] =
          static_cast<std::uint16_t>(rounded) * 0x10001U;
    }
  }
  return table;
}();

/// The polynomials at one row of a segment.
struct Basis {
  int linear;
  const Bends* bends;
};

constexpr Basis basis_at(int row, int row_count) noexcept {
  const std::uint32_t place = divide_by_rows(row * 2 * kTermHeights[1], row_count - 1);
  return {static_cast<int>(place) - kTermHeights[1], &kBends[(place + 4) / 8]};
}

// A size is the top half of a float, so that adding to its code multiplies it.
inline constexpr int kUnitStep = 32;
inline constexpr int kRangeStep = 69;
/// The code of unit 0, which is 2^-44, over 2^16: both kinds of number stand that much too high.
inline constexpr int kSizeBias = (127 - 44 - 16) << 7;
/// Keeps a rotation finite before it is normalised. A unit of 1/128 is more than any needs.
inline constexpr int kMaxRotationUnit = 148;

/// What the residuals of a channel span. Range 0 is the unit itself.
constexpr double range_size(int unit, int range) noexcept {
  const auto code = static_cast<std::uint32_t>(kSizeBias + kUnitStep * unit + kRangeStep * range);
  return double{std::bit_cast<float>(code << 16U)} * 0x1p16;
}

constexpr double unit_size(int unit) noexcept { return range_size(unit, 0); }

/// Which of eight joints whose rotations move store each thing.
struct GroupMasks {
  std::uint8_t x;
  std::uint8_t y;
  std::uint8_t z;
  std::uint8_t axes;

  [[nodiscard]] constexpr std::size_t channel_count() const noexcept {
    return std::popcount(x | y << 8U | std::uint32_t{z} << 16U);
  }
};

/// Which of a block's eight joints have a rotation that moves, and which one that is constant.
struct BlockMasks {
  std::uint8_t moving;
  std::uint8_t still;
};

static_assert(sizeof(GroupMasks) == 4 && sizeof(BlockMasks) == 2);

}  // namespace tarsus::detail::codec2
