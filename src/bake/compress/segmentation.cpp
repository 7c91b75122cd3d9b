#include "bake/compress/segmentation.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "bake/compress/cubic.hpp"

namespace tarsus::detail {
namespace {

/// Channels are estimated this many at a time, in loops that a compiler turns into vectors.
constexpr std::size_t kBatch = 8;
using Batch = std::array<float, kBatch>;

/// Within 0.09 of the base-2 logarithm, read off the float's bits.
float rough_log2(float value) {
  return static_cast<float>(std::bit_cast<std::int32_t>(value)) * 0x1p-23F - 127;
}

/// Eight channels over a window, counted in their steps.
struct ChannelBatch {
  std::vector<Batch> rows;
  Batch units{};

  [[nodiscard]] float residual_bits(std::size_t first, std::size_t count) const {
    const CubicTable& table = cubic_table(count);
    std::array<Batch, kTerms> terms{};
    for (std::size_t term = 0; term < kTerms; ++term) {
      for (std::size_t row = 0; row < count; ++row) {
        const auto factor = static_cast<float>(table.fit[term][row]);
        for (std::size_t i = 0; i < kBatch; ++i) terms[term][i] += rows[first + row][i] * factor;
      }
    }
    // The residuals average 0, so their interval holds it.
    Batch low{};
    Batch high{};
    const auto& basis = table.basis_floats;
    for (std::size_t row = 0; row < count; ++row) {
      for (std::size_t i = 0; i < kBatch; ++i) {
        const float rest = rows[first + row][i] - terms[0][i] - terms[1][i] * basis[1][row] -
                           terms[2][i] * basis[2][row] - terms[3][i] * basis[3][row];
        low[i] = std::min(low[i], rest);
        high[i] = std::max(high[i], rest);
      }
    }
    float bits = 0;
    for (std::size_t i = 0; i < kBatch; ++i) {
      const float bend = std::max(std::abs(terms[2][i]), std::abs(terms[3][i]));
      // Coarse coefficients and the ancestors' errors widen what the residuals must span.
      const float range = std::max(high[i] - low[i] + 0.7F * units[i], bend / 2) + 0.5F;
      bits += rough_log2(std::max(range, 1.0F));
    }
    return bits * static_cast<float>(count);
  }
};

std::vector<ChannelBatch> make_batches(const Layout& layout, std::span<const Row> rows,
                                       std::span<const double> steps) {
  const auto in_steps = [&](double value, std::size_t channel) {
    return static_cast<float>(std::clamp(value / steps[channel], -1e9, 1e9));
  };
  std::vector<ChannelBatch> batches(groups_of(kBatch, steps.size()),
                                    {std::vector<Batch>(rows.size())});
  for (std::size_t channel = 0; channel < steps.size(); ++channel) {
    ChannelBatch& batch = batches[channel / kBatch];
    batch.units[channel % kBatch] =
        in_steps(double{line_factor(layout.channels[channel].unit)} * kBasisOne, channel);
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
  // Less than a segment's header, since long segments also need more refining than this foresees.
  const auto fixed_bits = 0.8F * static_cast<float>(8 * (kCurveBytes * steps.size() + 4));

  // The cheapest way to each cut, and the cut before it on that way.
  struct Cut {
    std::size_t row;
    float bits;
    std::size_t before;
  };
  std::vector<Cut> cuts{{0, 0, 0}};
  for (std::size_t end = 1; end <= rows.size(); ++end) {
    if (end % spacing != 0 && end != jump && end != rows.size()) continue;
    Cut best{end, std::numeric_limits<float>::infinity(), cuts.size() - 1};
    for (std::size_t i = cuts.size(); i-- > 0;) {
      float bits = cuts[i].bits + fixed_bits;
      for (const ChannelBatch& batch : batches) {
        bits += batch.residual_bits(cuts[i].row, end - cuts[i].row);
      }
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
