#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

// Codec 1 is read and no longer written. Nothing here may change a bit of what it plays.

namespace tarsus::detail::codec1 {

/// Keeps the square of a rotation's length finite.
inline constexpr int kMaxRotationUnit = 180;

/// Which of a block's eight joints store each thing.
struct BlockMasks {
  std::uint8_t origin;
  std::uint8_t axes;
  std::uint8_t x;
  std::uint8_t y;
  std::uint8_t z;
  std::uint8_t w;

  [[nodiscard]] constexpr std::size_t word_count() const noexcept {
    return 2 * std::popcount(origin) + std::popcount(axes);
  }
  [[nodiscard]] constexpr std::size_t channel_count() const noexcept {
    return std::popcount(x | y << 8U | z << 16U | std::uint32_t{w} << 24U);
  }
};

static_assert(sizeof(BlockMasks) == 6);

}  // namespace tarsus::detail::codec1
