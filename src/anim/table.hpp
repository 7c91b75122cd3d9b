#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "anim/clip_data.hpp"

// Finding things in a clip's table, with no state and no search through frames.

namespace tarsus::detail {

/// The run that a time lies in, and how many of its intervals have passed by then.
struct RunPoint {
  Run run;
  std::uint32_t first_row;
  /// Intervals a second.
  double rate;
  double intervals;
};

/// The first run that ends after `time`, or else the last.
inline std::uint32_t first_run_after(const ClipData& clip, double time) noexcept {
  std::uint32_t index = 0;
  for (std::uint32_t last = clip.run_count - 1; index < last;) {
    const std::uint32_t middle = index + (last - index) / 2;
    if (clip.runs[middle].end_time > time) {
      last = middle;
    } else {
      index = middle + 1;
    }
  }
  return index;
}

/// Requires 0 < time < clip.duration.
inline RunPoint find_run(const ClipData& clip, double time) noexcept {
  const std::uint32_t index = first_run_after(clip, time);
  const Run run = clip.runs[index];
  if (index == 0) return {run, 0, clip.first_rate, time * clip.first_rate};
  const Run before = clip.runs[index - 1];
  const double rate = run.intervals / (run.end_time - before.end_time);
  return {run, before.end_row, rate, (time - before.end_time) * rate};
}

/// After the last row comes the first.
inline std::uint32_t row_after(const ClipData& clip, std::uint32_t row) noexcept {
  return row + 1 == clip.row_count ? 0 : row + 1;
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

/// One page of one segment, and one of its rows.
struct Chunk {
  const std::uint8_t* curves;
  const std::uint8_t* row;
  std::size_t row_bytes;
};

inline Chunk find_chunk(const ClipData& clip, const Page& page, SegmentRow at) noexcept {
  const std::size_t index = at.segment * clip.page_count + page.index;
  const std::uint32_t offset = clip.chunk_offsets[index];
  const auto rows = static_cast<std::uint32_t>(offset + page.channel_count * kCurveBytes);
  const std::size_t row_bytes = divide_by_rows(clip.chunk_offsets[index + 1] - rows, at.row_count);
  return {clip.chunks + offset, clip.chunks + rows + at.row * row_bytes, row_bytes};
}

inline constexpr std::uint64_t kEveryByte = 0x0101010101010101;

/// The widths of the eight channels whose first bytes start at `shapes`, a byte each.
inline std::uint64_t load_widths(const std::uint8_t* shapes) noexcept {
  return load<std::uint64_t>(shapes) & kEveryByte * 0x0F;
}

/// The bit of a row at which a channel's residual starts.
inline std::size_t first_bit_of(const Chunk& chunk, std::size_t channel) noexcept {
  std::size_t bit = 0;
  for (std::size_t i = 0; i < channel; i += 8) {
    const std::size_t unwanted = 8 - std::min<std::size_t>(8, channel - i);
    bit += (load_widths(chunk.curves + i) << 8 * unwanted) * kEveryByte >> 56U;
  }
  return bit;
}

/// Some of a page's values, other than rotations: a range of places, and the constants and the
/// channels that belong to them.
struct Scalars {
  std::size_t first_place;
  Range constants;
  /// Counted from the first that is not a rotation's.
  Range channels;
};

inline Scalars all_scalars(const Page& page) noexcept {
  return {0,
          {0, page.constant_count},
          {0, static_cast<std::size_t>(page.channel_count - page.rotation_channel_count)}};
}

inline Scalars scalars_at(const Page& page, Range wanted) noexcept {
  const auto among = [&](Unaligned<std::uint16_t> places, std::size_t count) {
    Range found{0, 0};
    while (found.first < count && places[found.first] < wanted.first) ++found.first;
    for (found.end = found.first; found.end < count && places[found.end] < wanted.end;) ++found.end;
    return found;
  };
  return {wanted.first, among(page.constant_places, page.constant_count),
          among(page.channel_places, all_scalars(page).channels.end)};
}

// Translations, scales and tracks are mostly at rest, so the few that are not go one by one. `out`
// is where the value at the first place goes.

inline void write_constants(const Page& page, const Scalars& scalars, float* out) noexcept {
  const Unaligned<std::uint16_t> places = page.constant_places;
  const Unaligned<float> constants = page.constants;
  for (std::size_t i = scalars.constants.first; i < scalars.constants.end; ++i) {
    out[places[i] - scalars.first_place] = constants[i];
  }
}

/// `value_of` is given each channel's index in the range.
template <class ValueOf>
inline void add_channels(const Page& page, const Scalars& scalars, float* out,
                         ValueOf value_of) noexcept {
  const Unaligned<std::uint16_t> places = page.channel_places;
  for (std::size_t i = 0; i < scalars.channels.size(); ++i) {
    out[places[scalars.channels.first + i] - scalars.first_place] += value_of(i);
  }
}

}  // namespace tarsus::detail
