#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "bake/compress/curve_fit.hpp"
#include "bake/compress/feedback.hpp"

namespace tarsus::detail {

/// How one channel was rounded in one row.
struct Rounding {
  /// Where its feedback wanted it.
  double aim = 0;
  double value = 0;
  int residual = 0;
};

/// Chooses the residuals of one row, given every channel's grid, so that no point is past the
/// limit. Rounding each channel to its nearest value does that for most joints. Where it does not,
/// a search rounds a few channels of the nearest ancestors the other way.
class RowSolver {
 public:
  RowSolver(const Job& job, const Layout& layout);

  /// Starts afresh on `row`, which is number `index` of the segment that `grids` belong to.
  void reset(const Row& row, std::size_t index, std::span<const Grid> grids);

  /// To be filled after reset().
  [[nodiscard]] std::span<Feedback> feedback() { return feedback_; }
  [[nodiscard]] const Rounding& rounding(std::size_t channel) const { return roundings_[channel]; }

  /// A joint is rounded in these steps, after its parent: inherit; aim and round for each of its
  /// channels; and settle, which says whether the joint is within the limit.
  void inherit(std::size_t slot);
  void aim(std::size_t channel);
  void round(std::size_t channel);
  [[nodiscard]] bool settle(std::size_t slot);

  /// Says that a joint's grids have changed, or that it is past the limit.
  void unsettle(std::size_t slot);

  /// Rounds the unsettled joints and their descendants. Returns the first that stays past the
  /// limit.
  [[nodiscard]] std::optional<std::size_t> solve();

  /// The channels whose refining could bring a joint back within the limit, the most to blame
  /// first.
  [[nodiscard]] std::vector<std::size_t> suspects(std::size_t slot) const;

 private:
  /// One way to round a joint in a search.
  struct Attempt {
    /// A bit for each channel, the first highest: whether it takes its second nearest value.
    std::uint32_t flips = 0;
    /// What the flips above and at this joint leave of the search's allowance.
    double allowance = 0;
  };

  [[nodiscard]] bool try_flips(std::size_t slot, double allowance, Attempt& attempt,
                               int& steps_left);
  [[nodiscard]] bool search(std::size_t top, std::size_t last);
  [[nodiscard]] bool rescue(std::size_t slot);
  void mark_children_stale(std::size_t slot);

  const Rig* rig_;
  const SearchSettings* settings_;
  const Layout* layout_;
  std::span<const std::uint16_t> subtree_ends_;
  const Row* row_ = nullptr;
  std::size_t index_ = 0;
  std::span<const Grid> grids_;

  std::vector<Feedback> feedback_;
  std::vector<Rounding> roundings_;
  /// Each joint's matrix in model space, as decoded.
  std::vector<Affine> decoded_;
  /// The error of the joint being rounded, before its own channels add theirs.
  Affine inherited_;
  std::vector<std::uint8_t> stale_;
  /// No slot before this is stale.
  std::size_t next_ = 0;
};

}  // namespace tarsus::detail
