// The search of a FeatureIndex: depth first, the nearest box first, in integers, so that every
// target finds the same row. Sums saturate at 16 bits, which keeps a box's a lower bound; a row
// whose sum does is measured again.

#include <algorithm>
#include <array>

#include "play/matching/feature_index.hpp"

// foreach_target.h includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "play/matching/search.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tarsus::detail::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<std::int16_t, kIndexLanes> kSigned;
constexpr hn::RebindToUnsigned<decltype(kSigned)> kSums;
constexpr hn::Rebind<std::int8_t, decltype(kSigned)> kBytes;
constexpr std::uint32_t kSaturated = 0xFFFF;

using Costs = std::array<std::uint16_t, kIndexLanes>;

HWY_INLINE auto widened(const std::int8_t* bytes) {
  return hn::PromoteTo(kSigned, hn::LoadU(kBytes, bytes));
}

class Search {
 public:
  Search(const FeatureIndex& index, std::span<const std::int8_t> query, std::uint32_t bound,
         RowPenalty penalty)
      : index_(index), query_(query), penalty_(penalty), best_{bound, 0} {
    for (std::size_t i = 0; i < query.size(); ++i)
      hn::Store(hn::Set(kSigned, query[i]), kSigned, &spread_[i * kIndexLanes]);
  }

  Nearest run() {
    visit(index_.levels.size() - 1, 0);
    return is_found_ ? best_ : Nearest{};
  }

 private:
  /// Each lane starts from `least`, and `gap` gives how far each lane of one feature is from the
  /// query's.
  template <class Gap>
  [[nodiscard]] HWY_INLINE Costs costs_of(std::size_t block, const std::uint16_t* least,
                                          Gap gap) const {
    Costs costs;
    for (std::size_t lane = 0; lane < kIndexLanes; lane += hn::Lanes(kSigned)) {
      auto sums = hn::LoadU(kSums, least + lane);
      std::size_t at = block * index_.width * kIndexLanes + lane;
      for (std::size_t i = 0; i < query_.size(); ++i) {
        // The square of a difference of bytes fits 16 bits, if they have no sign.
        const auto apart =
            hn::BitCast(kSums, gap(at, hn::Load(kSigned, &spread_[i * kIndexLanes])));
        sums = hn::SaturatedAdd(sums, hn::Mul(apart, apart));
        at += kIndexLanes;
      }
      hn::StoreU(sums, kSums, &costs[lane]);
    }
    return costs;
  }

  void visit(std::size_t depth, std::size_t block) {
    const FeatureIndex::Level& level = index_.levels[depth];
    const std::size_t first = block * kIndexLanes;
    const Costs costs =
        costs_of(block, &level.penalties[first], [&](std::size_t at, auto wanted) HWY_ATTR {
          return hn::Sub(wanted, hn::Min(hn::Max(wanted, widened(&level.lows[at])),
                                         widened(&level.highs[at])));
        });
    // Each lane beside its cost, for those that could hold something nearer.
    std::array<std::uint32_t, kIndexLanes> open;
    std::size_t count = 0;
    for (std::uint32_t lane = 0; lane < std::min(kIndexLanes, level.count - first); ++lane) {
      open[count] = static_cast<std::uint32_t>(costs[lane]) << 4 | lane;
      count += costs[lane] <= best_.cost ? 1 : 0;
    }
    while (count > 0) {
      std::uint32_t& nearest = *std::min_element(open.begin(), open.begin() + count);
      if (nearest >> 4 > best_.cost) return;
      const std::size_t child = first + (nearest & 15);
      nearest = open[--count];
      depth == 0 ? scan(child) : visit(depth - 1, child);
    }
  }

  void scan(std::size_t block) {
    const Costs costs = costs_of(block, Costs{}.data(), [&](std::size_t at, auto wanted) HWY_ATTR {
      return hn::Sub(wanted, widened(&index_.values[at]));
    });
    const std::uint32_t least = index_.levels[0].penalties[block];
    if (std::ranges::min(costs) + least > best_.cost) return;
    const std::size_t first = block * kIndexLanes;
    for (std::size_t lane = 0; lane < std::min(kIndexLanes, index_.row_count() - first); ++lane) {
      if (costs[lane] + least > best_.cost) continue;
      const std::uint32_t row = index_.rows_at[first + lane];
      const std::uint64_t cost =
          std::uint64_t{costs[lane] < kSaturated ? costs[lane] : whole_cost(block, lane)} +
          penalty_(row);
      if (cost > best_.cost || (cost == best_.cost && row >= best_.row)) continue;
      best_ = {static_cast<std::uint32_t>(cost), row};
      is_found_ = true;
    }
  }

  [[nodiscard]] std::uint32_t whole_cost(std::size_t block, std::size_t lane) const {
    std::uint32_t sum = 0;
    for (std::size_t feature = 0; feature < query_.size(); ++feature) {
      const int apart =
          query_[feature] - index_.values[(block * index_.width + feature) * kIndexLanes + lane];
      sum += static_cast<std::uint32_t>(apart * apart);
    }
    return sum;
  }

  /// Each of the query's features across a vector, which is quicker to load than to spread.
  alignas(32) std::array<std::int16_t, kWidestRow * kIndexLanes> spread_;
  const FeatureIndex& index_;
  std::span<const std::int8_t> query_;
  RowPenalty penalty_;
  /// At first the bound, with a row that no other comes before.
  Nearest best_;
  bool is_found_ = false;
};

Nearest find_nearest(const FeatureIndex& index, std::span<const std::int8_t> query,
                     std::uint32_t bound, RowPenalty penalty) {
  return Search(index, query, bound, penalty).run();
}

}  // namespace
}  // namespace tarsus::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tarsus::detail {

HWY_EXPORT(find_nearest);

Nearest FeatureIndex::nearest(std::span<const std::int8_t> query, std::uint32_t bound,
                              RowPenalty penalty) const noexcept {
  return HWY_DYNAMIC_DISPATCH(find_nearest)(*this, query, bound, penalty);
}

}  // namespace tarsus::detail
#endif
