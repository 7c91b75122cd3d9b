#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "anim/clip_data.hpp"
#include "anim/codec.hpp"

// From a time to the rows around it and their weights, with no state and no search through frames.

namespace tarsus::detail {

/// A point `weight` / kFullWeight of the way from a row to the next.
struct RowPoint {
  std::uint32_t row;
  int weight;
};

/// The first run that ends after `time`. Requires that one does.
inline std::uint32_t find_run(const ClipData& clip, double time) noexcept {
  std::uint32_t first = 0;
  for (std::uint32_t last = clip.run_count - 1; first < last;) {
    const std::uint32_t middle = first + (last - first) / 2;
    if (clip.runs[middle].end_time > time) {
      last = middle;
    } else {
      first = middle + 1;
    }
  }
  return first;
}

inline RowPoint find_row_in_run(const Run& run, std::uint32_t first_row, double rate,
                                double seconds) noexcept {
  const double frames = seconds * rate;
  const double tolerance = std::min(kFrameTolerance * rate, 0.25);
  const auto whole = static_cast<std::int32_t>(frames + tolerance);
  if (static_cast<std::uint32_t>(whole) >= run.intervals) return {run.end_row, 0};
  const double part = frames - whole;
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): the format defines it so, and lround is a call.
  const auto weight = static_cast<int>(part * kFullWeight + 0.5);
  return {first_row + whole, part > tolerance ? weight : 0};
}

inline RowPoint find_row(const ClipData& clip, double time) noexcept {
  if (!(time > 0)) return {0, 0};
  if (time >= clip.duration) return {clip.runs[clip.run_count - 1].end_row, 0};
  const std::uint32_t index = find_run(clip, time);
  const Run run = clip.runs[index];
  if (index == 0) return find_row_in_run(run, 0, clip.first_rate, time);
  const Run before = clip.runs[index - 1];
  const double rate = run.intervals / (run.end_time - before.end_time);
  return find_row_in_run(run, before.end_row, rate, time - before.end_time);
}

struct SegmentRow {
  std::uint32_t segment;
  int row;
  int row_count;
};

inline SegmentRow find_segment(const ClipData& clip, std::uint32_t row) noexcept {
  const Window window = clip.windows[row / kWindowRows];
  const auto row_in_window = static_cast<int>(row % kWindowRows);
  // The top bit stands for the start of the next window.
  const std::uint64_t up_to_here = window.starts() << (63 - row_in_window);
  const std::uint64_t after_here = (window.starts() >> 1U | 1ULL << 63U) >> row_in_window;
  const int before = std::countl_zero(up_to_here);
  const int left_in_clip = static_cast<int>(clip.row_count - 1 - row);
  const int after = std::min(std::countr_zero(after_here), left_in_clip);
  return {window.first_segment + std::popcount(up_to_here) - 1, before, before + 1 + after};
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
  const std::uint32_t row = crossing.row + 1 == clip.row_count ? 0 : crossing.row + 1;
  return make_tap(find_segment(clip, row), crossing.weight, 0);
}

}  // namespace tarsus::detail
