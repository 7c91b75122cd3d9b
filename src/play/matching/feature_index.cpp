#include "play/matching/feature_index.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tarsus::detail {
namespace {

std::size_t blocks_for(std::size_t count) { return (count + kIndexLanes - 1) / kIndexLanes; }

/// Where a feature of an item is in an array of blocks.
std::size_t place_of(std::size_t item, std::size_t feature, std::size_t width) {
  return (item / kIndexLanes * width + feature) * kIndexLanes + item % kIndexLanes;
}

struct Splitter {
  std::span<const std::int8_t> rows;
  std::size_t width;

  [[nodiscard]] std::size_t widest_feature(std::span<const std::uint32_t> some) const {
    std::size_t widest = 0;
    double most = -1;
    for (std::size_t feature = 0; feature < width; ++feature) {
      double sum = 0;
      double squares = 0;
      for (const std::uint32_t row : some) {
        const double value = rows[row * width + feature];
        sum += value;
        squares += value * value;
      }
      const double spread = squares - sum * sum / static_cast<double>(some.size());
      if (spread <= most) continue;
      most = spread;
      widest = feature;
    }
    return widest;
  }

  /// Orders the rows so that each `unit` of them, and each sixteenth of that, lie close together.
  void split(std::span<std::uint32_t> some, std::size_t unit) const {
    while (unit >= kIndexLanes && some.size() <= unit) unit /= kIndexLanes;
    if (unit < kIndexLanes) return;
    const std::size_t half = (some.size() + unit - 1) / unit / 2 * unit;
    const std::size_t feature = widest_feature(some);
    std::ranges::nth_element(
        some, some.begin() + static_cast<std::ptrdiff_t>(half), {},
        [&](std::uint32_t row) { return std::pair(rows[row * width + feature], row); });
    split(some.first(half), unit);
    split(some.subspan(half), unit);
  }
};

FeatureIndex::Level boxes_around(std::span<const std::int8_t> lows,
                                 std::span<const std::int8_t> highs, std::size_t count,
                                 std::size_t width) {
  FeatureIndex::Level level{.count = blocks_for(count)};
  level.lows.assign(blocks_for(level.count) * width * kIndexLanes, 127);
  level.highs.assign(level.lows.size(), -127);
  level.penalties.resize(blocks_for(level.count) * kIndexLanes);
  for (std::size_t item = 0; item < count; ++item) {
    for (std::size_t feature = 0; feature < width; ++feature) {
      const std::size_t from = place_of(item, feature, width);
      const std::size_t to = place_of(item / kIndexLanes, feature, width);
      level.lows[to] = std::min(level.lows[to], lows[from]);
      level.highs[to] = std::max(level.highs[to], highs[from]);
    }
  }
  return level;
}

}  // namespace

FeatureIndex::FeatureIndex(std::span<const std::int8_t> rows, std::size_t row_width)
    : width(row_width), rows_at(rows.size() / width), places(rows_at.size()) {
  std::iota(rows_at.begin(), rows_at.end(), 0U);
  std::size_t unit = kIndexLanes;
  while (unit * kIndexLanes < rows_at.size()) unit *= kIndexLanes;
  Splitter{rows, width}.split(rows_at, unit);

  values.resize(blocks_for(rows_at.size()) * width * kIndexLanes);
  for (std::size_t place = 0; place < rows_at.size(); ++place) {
    places[rows_at[place]] = static_cast<std::uint32_t>(place);
    for (std::size_t feature = 0; feature < width; ++feature)
      values[place_of(place, feature, width)] = rows[rows_at[place] * width + feature];
  }
  levels.push_back(boxes_around(values, values, rows_at.size(), width));
  while (levels.back().count > kIndexLanes)
    levels.push_back(
        boxes_around(levels.back().lows, levels.back().highs, levels.back().count, width));
}

void FeatureIndex::set_least_penalties(RowPenalty least) {
  for (Level& level : levels) std::ranges::fill(level.penalties, UINT16_MAX);
  for (std::uint32_t row = 0; row < places.size(); ++row) {
    const std::uint32_t own = least(row);
    std::size_t box = places[row];
    for (Level& level : levels) {
      box /= kIndexLanes;
      if (own < level.penalties[box]) level.penalties[box] = static_cast<std::uint16_t>(own);
    }
  }
}

void FeatureIndex::read_row(std::size_t row, std::span<std::int8_t> out) const noexcept {
  for (std::size_t feature = 0; feature < width; ++feature)
    out[feature] = values[place_of(places[row], feature, width)];
}

std::size_t FeatureIndex::bytes() const noexcept {
  std::size_t total = values.size() + (rows_at.size() + places.size()) * sizeof(std::uint32_t);
  for (const Level& level : levels)
    total +=
        level.lows.size() + level.highs.size() + level.penalties.size() * sizeof(std::uint16_t);
  return total;
}

}  // namespace tarsus::detail
