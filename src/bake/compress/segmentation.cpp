#include "bake/compress/segment_encoder.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "bake/compress/curve_fit.hpp"

// Optimal segmentation by dynamic programming, on an estimate of the bits. The search is pruned, so
// it may miss a long segment.

namespace tarsus::detail {
namespace {

/// Channels are estimated this many at a time, in loops that a compiler turns into vectors.
constexpr std::size_t kBatch = 4;
using Batch = std::array<float, kBatch>;

/// Within 0.09 of the base-2 logarithm, read off the float's bits.
float rough_log2(float value) {
  return static_cast<float>(std::bit_cast<std::int32_t>(value)) * 0x1p-23F - 127;
}

/// The polynomials of one length of segment, with each number in every lane. They are even or odd
/// about the segment's middle, so only its first half is here.
struct HalfTable {
  using Terms = std::array<Batch, kTerms>;
  std::vector<Terms> fit;
  std::vector<Terms> basis;
};

const HalfTable& half_table(std::size_t count) {
  static const std::vector<HalfTable> kTables = [] {
    std::vector<HalfTable> tables(kWindowRows + 1);
    for (std::size_t rows = 1; rows <= kWindowRows; ++rows) {
      const PolynomialTable& table = polynomial_table(rows);
      for (std::size_t row = 0; 2 * row < rows; ++row) {
        // A middle row is its own opposite, and must not count twice.
        const double fraction = 2 * row + 1 == rows ? 0.5 : 1;
        HalfTable::Terms& fit = tables[rows].fit.emplace_back();
        HalfTable::Terms& basis = tables[rows].basis.emplace_back();
        for (std::size_t term = 0; term < kTerms; ++term) {
          fit[term].fill(static_cast<float>(table.fit[term][row] * fraction));
          basis[term].fill(table.basis_floats[term][row]);
        }
      }
    }
    return tables;
  }();
  return kTables[count];
}

/// Some channels over a window, counted in their steps.
struct ChannelBatch {
  PerRow<Batch> rows{};
  Batch units{};

  /// Adds the bits that each needs in one row of a segment.
  void add_widths(std::size_t first, std::size_t count, const HalfTable& table, Batch& sum) const {
    const Batch* front = &rows[first];
    const Batch* back = &rows[first + count - 1];
    const std::size_t half = table.fit.size();
    std::array<Batch, kTerms> terms{};
    for (std::size_t row = 0; row < half; ++row) {
      const HalfTable::Terms& fit = table.fit[row];
      for (std::size_t i = 0; i < kBatch; ++i) {
        const float even = front[row][i] + (back - row)[0][i];
        const float odd = front[row][i] - (back - row)[0][i];
        terms[0][i] += even * fit[0][i];
        terms[1][i] += odd * fit[1][i];
        terms[2][i] += even * fit[2][i];
        terms[3][i] += odd * fit[3][i];
        terms[4][i] += even * fit[4][i];
      }
    }
    // The residuals average 0, so their interval holds it.
    Batch low{};
    Batch high{};
    for (std::size_t row = 0; row < half; ++row) {
      const HalfTable::Terms& basis = table.basis[row];
      for (std::size_t i = 0; i < kBatch; ++i) {
        const float even = terms[0][i] + terms[2][i] * basis[2][i] + terms[4][i] * basis[4][i];
        const float odd = terms[1][i] * basis[1][i] + terms[3][i] * basis[3][i];
        const float early = front[row][i] - even - odd;
        const float late = (back - row)[0][i] - even + odd;
        low[i] = std::min(low[i], std::min(early, late));
        high[i] = std::max(high[i], std::max(early, late));
      }
    }
    for (std::size_t i = 0; i < kBatch; ++i) {
      // A coarse level and the ancestors' errors widen what the residuals must span.
      float range = high[i] - low[i] + 0.5F * units[i];
      range = std::max(range, std::abs(terms[1][i]) * (1.2F / term_limit(1)));
      range = std::max(range, std::abs(terms[2][i]) * (1.0F / term_limit(2)));
      range = std::max(range, std::abs(terms[3][i]) * (1.0F / term_limit(3)));
      sum[i] += rough_log2(std::max(range + 0.5F, 1.0F));
    }
  }
};

float residual_bits(std::span<const ChannelBatch> batches, std::size_t first, std::size_t count) {
  const HalfTable& table = half_table(count);
  Batch widths{};
  for (const ChannelBatch& batch : batches) batch.add_widths(first, count, table, widths);
  return ((widths[0] + widths[1]) + (widths[2] + widths[3])) * static_cast<float>(count);
}

std::vector<ChannelBatch> make_batches(const Layout& layout, std::span<const Row> rows,
                                       std::span<const double> steps) {
  const auto in_steps = [&](double value, std::size_t channel) {
    return static_cast<float>(std::clamp(value / steps[channel], -1e9, 1e9));
  };
  std::vector<ChannelBatch> batches(groups_of(kBatch, steps.size()));
  for (std::size_t channel = 0; channel < steps.size(); ++channel) {
    ChannelBatch& batch = batches[channel / kBatch];
    batch.units[channel % kBatch] =
        in_steps(codec2::unit_size(layout.channels[channel].unit), channel);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      batch.rows[row][channel % kBatch] =
          in_steps(rows[row].values[channel] - rows[0].values[channel], channel);
    }
  }
  return batches;
}

/// The row that is farthest from the one before it.
std::size_t sharpest_jump(std::span<const ChannelBatch> batches, std::size_t row_count) {
  PerRow<float> jumps{};
  for (const ChannelBatch& batch : batches) {
    for (std::size_t row = 1; row < row_count; ++row) {
      for (std::size_t i = 0; i < kBatch; ++i) {
        jumps[row] += std::abs(batch.rows[row][i] - batch.rows[row - 1][i]);
      }
    }
  }
  return std::ranges::max_element(jumps) - jumps.begin();
}

}  // namespace

std::vector<std::size_t> choose_segments(const Layout& layout, std::span<const Row> rows,
                                         std::span<const double> steps, std::size_t spacing) {
  const std::vector<ChannelBatch> batches = make_batches(layout, rows, steps);
  const std::size_t jump = sharpest_jump(batches, rows.size());
  const auto fixed_bits = static_cast<float>(8 * (kCurveBytes * steps.size() + 4));

  // The cheapest way to each cut, and the cut before it on that way.
  struct Cut {
    std::size_t row;
    float bits;
    std::size_t before;
  };
  std::vector<Cut> cuts{{0, 0, 0}};
  for (std::size_t end = 1; end <= rows.size(); ++end) {
    const bool may_cut = end % spacing == 0 || end == jump || !rows[end - 1].moment.leads_on;
    if (!may_cut && end != rows.size()) continue;
    Cut best{end, std::numeric_limits<float>::infinity(), cuts.size() - 1};
    for (std::size_t i = cuts.size(); i-- > 0;) {
      const float bits =
          cuts[i].bits + fixed_bits + residual_bits(batches, cuts[i].row, end - cuts[i].row);
      if (bits < best.bits) best = {end, bits, i};
      // Longer segments seldom recover from this far behind.
      if (bits > best.bits + fixed_bits) break;
    }
    cuts.push_back(best);
  }

  std::vector<std::size_t> lengths;
  for (Cut cut = cuts.back(); cut.row > 0; cut = cuts[cut.before]) {
    lengths.push_back(cut.row - cuts[cut.before].row);
  }
  std::ranges::reverse(lengths);
  return lengths;
}

}  // namespace tarsus::detail
