#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "anim/table.hpp"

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

// From a time to the rows around it and their weights.

/// Seconds within which a time is a frame.
inline constexpr double kFrameTolerance = 10e-6;

/// The weights of the two rows around a time add up to this.
inline constexpr int kWeightBits = 12;
inline constexpr int kFullWeight = 1 << kWeightBits;
inline constexpr int kBasisBits = 14;
inline constexpr int kBasisOne = 1 << kBasisBits;

/// The Chebyshev polynomials of degrees 1 to 3 at one row of a segment, times kBasisOne.
struct Basis {
  int linear;
  int quadratic;
  int cubic;
};

constexpr Basis basis_at(int row, int row_count) noexcept {
  const int u = static_cast<int>(divide_by_rows(row * 2 * kBasisOne, row_count - 1)) - kBasisOne;
  const int quadratic = (u * u >> (kBasisBits - 1)) - kBasisOne;
  return {u, quadratic, (u * quadratic >> (kBasisBits - 1)) - u};
}

/// A point `weight` / kFullWeight of the way from a row to the next.
struct RowPoint {
  std::uint32_t row;
  int weight;
};

inline RowPoint find_row(const ClipData& clip, double time) noexcept {
  if (!(time > 0)) return {0, 0};
  if (time >= clip.duration) return {clip.runs[clip.run_count - 1].end_row, 0};
  const auto [run, first_row, rate, frames] = find_run(clip, time);
  const double tolerance = std::min(kFrameTolerance * rate, 0.25);
  const auto whole = static_cast<std::int32_t>(frames + tolerance);
  if (static_cast<std::uint32_t>(whole) >= run.intervals) return {run.end_row, 0};
  const double part = frames - whole;
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): the format defines it so, and lround is a call.
  const auto weight = static_cast<int>(part * kFullWeight + 0.5);
  return {first_row + whole, part > tolerance ? weight : 0};
}

/// How to read one segment. Each word holds the two 16-bit factors of a multiply-add.
struct Tap {
  SegmentRow at;
  /// 1 if the next row takes part, else 0.
  int next;
  std::uint32_t row_weights;
  std::uint32_t line_weights;
  std::uint32_t bend_weights;
};

inline Tap make_tap(SegmentRow at, int weight, int next_weight) noexcept {
  const auto pair = [](int low, int high) {
    return (static_cast<std::uint32_t>(low) & 0xFFFFU) | static_cast<std::uint32_t>(high) << 16U;
  };
  const auto mix = [&](int a, int b) {
    return (a * weight + b * next_weight + kFullWeight / 2) >> kWeightBits;
  };
  const int next = next_weight != 0 ? 1 : 0;
  const Basis a = basis_at(at.row, at.row_count);
  const Basis b = basis_at(at.row + next, at.row_count);
  return {at, next, pair(next_weight, weight),
          pair((weight + next_weight) * (kBasisOne / kFullWeight), mix(a.linear, b.linear)),
          pair(mix(a.quadratic, b.quadratic), mix(a.cubic, b.cubic))};
}

/// A time between two segments is the sum of a tap on each. That is rare, so the second is not
/// worked out until it is needed.
struct Location {
  Tap first;
  /// The first tap's row, and the second's weight: 0 if there is none.
  RowPoint crossing;
};

inline Location locate(const ClipData& clip, double time) noexcept {
  const auto [row, way_to_next] = find_row(clip, time);
  const int weight = clip.holds ? 0 : way_to_next;
  const SegmentRow at = find_segment(clip, row);
  const int inside = at.row + 1 < at.row_count ? weight : 0;
  return {make_tap(at, kFullWeight - weight, inside), {row, weight - inside}};
}

inline Tap second_tap(const ClipData& clip, RowPoint crossing) noexcept {
  return make_tap(find_segment(clip, row_after(clip, crossing.row)), crossing.weight, 0);
}

}  // namespace tarsus::detail::codec1
