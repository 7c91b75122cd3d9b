#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// What all codecs have in common: a clip's flags and runs, and a table whose rows are cut into
// segments. docs/format.md defines the terms.

namespace tarsus::detail {

enum class Codec : std::uint8_t { kFirst = 1, kSecond = 2 };

// The bits of a clip's flags.
inline constexpr std::uint8_t kHoldsFlag = 1;
inline constexpr std::uint8_t kAdditiveFlag = 2;
inline constexpr std::uint8_t kBoundsFlag = 4;
inline constexpr std::uint8_t kFramesFlag = 8;

/// Segments never cross a multiple of this many rows, so one word says where a window's start.
inline constexpr std::size_t kWindowRows = 64;
/// Eight residuals of this width, starting at any bit, fit in one 16-byte load.
inline constexpr int kMaxWidth = 15;
inline constexpr int kMaxRange = 15;
/// Bytes that describe one channel in one segment. The first holds its width and its range.
inline constexpr std::size_t kCurveBytes = 4;

/// 2^31 / n, rounded up, for each length that a segment can have; 0 for 0.
inline constexpr auto kReciprocals = [] {
  std::array<std::uint32_t, kWindowRows + 1> table{};
  for (std::uint32_t n = 1; n < table.size(); ++n) table[n] = ((1U << 31U) - 1) / n + 1;
  return table;
}();

/// `value` / `rows`, rounded down, sooner than a division gives it. Requires value < 2^25.
constexpr std::uint32_t divide_by_rows(std::uint32_t value, int rows) noexcept {
  return static_cast<std::uint32_t>(std::uint64_t{value} * kReciprocals[rows] >> 31U);
}

// A joint's axes are a quaternion (x, y, z, 1) with x, y and z in [-1/2, 1/2), packed from the top
// of a word down in 11, 11 and 10 bits.
inline constexpr int kAxisBits = 11;
inline constexpr std::uint32_t kAxisMask = ~0U << (32 - kAxisBits);
inline constexpr float kAxisFactor = 0x1p-32F;

/// Evenly spaced rows, from the end of the run before (or from time 0 and row 0) on.
struct Run {
  double end_time;
  std::uint32_t intervals;
  /// The row shown at `end_time`. It follows the run's own last row where values step there, and
  /// is 0 at the end of a clip that loops.
  std::uint32_t end_row;
};

/// Two halves of a bit set, so that the struct has no padding.
struct Window {
  std::uint32_t starts_low;
  std::uint32_t starts_high;
  std::uint32_t first_segment;

  /// Bit i is set if a segment starts at the window's row i.
  [[nodiscard]] constexpr std::uint64_t starts() const noexcept {
    return starts_low | std::uint64_t{starts_high} << 32U;
  }
};

static_assert(sizeof(Run) == 16 && sizeof(Window) == 12);

}  // namespace tarsus::detail
