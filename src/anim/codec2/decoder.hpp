#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "anim/table.hpp"
#include "tarsus/anim/codec2.hpp"

namespace tarsus::detail::codec2 {

/// A time, as `weight` of the way from a row to the next.
struct Location {
  std::uint32_t row;
  float weight;
  SegmentRow at;

  /// Whether the time lies between two segments.
  [[nodiscard]] bool crosses() const noexcept { return at.row + 1 == at.row_count && weight > 0; }
};

inline Location locate(const ClipData& clip, double time) noexcept {
  std::uint32_t row = 0;
  float weight = 0;
  if (time >= clip.duration) {
    row = clip.runs[clip.run_count - 1].end_row;
  } else if (time > 0) {
    const auto [run, first_row, rate, frames] = find_run(clip, time);
    // A frame that is held must show at its own time, however that was rounded.
    const double early = clip.holds ? frames + std::min(kFrameTolerance * rate, 0.25) : frames;
    // A run's last row is never reached early, since a step may follow it.
    const std::int32_t whole =
        std::min(static_cast<std::int32_t>(early), static_cast<std::int32_t>(run.intervals - 1));
    row = first_row + whole;
    if (!clip.holds) weight = static_cast<float>(frames - whole);
  }
  return {row, weight, find_segment(clip, row)};
}

/// The kernels' constants, each as wide as any vector. They are defined in a file of their own, so
/// that an instruction takes them straight from memory. Where GCC 12 can see them, it builds each
/// in a register and spills it on every call, and turns the multiplications into chains of shifts.
struct alignas(64) Constants {
  using Vector = std::array<std::uint32_t, 16>;

  Vector low_nibble;
  Vector low_three_bits;
  Vector both_bytes;
  Vector high_bytes;
  Vector low_bytes;
  Vector no_high_byte;
  Vector eight;
  Vector powers_of_two;
  Vector top_bits;
  Vector size_bias;
  Vector range_step;
  Vector residual_and_quartic;
};

extern const Constants& kConstants;

}  // namespace tarsus::detail::codec2
