#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "tarsus/core/function_ref.hpp"

// Exact nearest-neighbour search over rows of bytes: a k-d tree whose nodes are the bounding boxes
// of sixteen children each, so that one vector operation tests one feature of them all.

namespace tarsus::detail {

inline constexpr std::size_t kIndexLanes = 16;
inline constexpr std::size_t kWidestRow = 64;
inline constexpr std::uint32_t kNoCost = std::numeric_limits<std::uint32_t>::max();

struct Nearest {
  std::uint32_t cost = kNoCost;
  /// kNoCost for none.
  std::uint32_t row = kNoCost;
};

/// What a row costs beside its distance; kNoCost to leave it out.
using RowPenalty = FunctionRef<std::uint32_t(std::uint32_t row)>;

struct FeatureIndex {
  /// `rows` has `width` numbers, up to kWidestRow, for each of at least one row.
  FeatureIndex(std::span<const std::int8_t> rows, std::size_t width);

  /// Of the rows that cost less than `bound`, the one whose squared distance and penalty are least,
  /// and the first of equals. It is what a plain scan finds. A query that is shorter than a row is
  /// for its first features. Does not allocate.
  [[nodiscard]] Nearest nearest(std::span<const std::int8_t> query, std::uint32_t bound,
                                RowPenalty penalty) const noexcept;

  /// Lets a search pass over boxes of costly rows. No later penalty may be less than this one.
  void set_least_penalties(RowPenalty least);

  void read_row(std::size_t row, std::span<std::int8_t> out) const noexcept;
  [[nodiscard]] std::size_t row_count() const noexcept { return places.size(); }
  [[nodiscard]] std::size_t bytes() const noexcept;

  /// Boxes in blocks: for each feature, that of each lane. Box i holds block i of the level below.
  struct Level {
    std::vector<std::int8_t> lows;
    std::vector<std::int8_t> highs;
    std::size_t count = 0;
    /// For each box, the least penalty in it.
    std::vector<std::uint16_t> penalties;
  };

  std::size_t width;
  /// The rows, in such blocks.
  std::vector<std::int8_t> values;
  /// Which row is at each place of those, and the reverse.
  std::vector<std::uint32_t> rows_at;
  std::vector<std::uint32_t> places;
  /// From the bottom. The last has one block.
  std::vector<Level> levels;
};

}  // namespace tarsus::detail
