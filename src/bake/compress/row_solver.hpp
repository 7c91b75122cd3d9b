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
  /// channels; and finish, which leaves it unsettled if it is past its limit.
  void inherit(std::size_t slot);
  void aim(std::size_t channel);
  void round(std::size_t channel);
  void finish(std::size_t slot);

  /// Says that a joint's grids have changed, or that it is past the limit.
  void unsettle(std::size_t slot);

  /// Rounds the unsettled joints before `end` and their descendants. Returns the first that stays
  /// past its limit.
  [[nodiscard]] std::optional<std::size_t> solve(std::size_t end);

  /// Rises whenever solve() changes the row.
  [[nodiscard]] std::size_t version() const { return version_; }
  /// Writes each of the joints' channels as it is rounded.
  void read_values(std::span<double> values) const;

  /// The most of what their limits allow for rounding that a joint or an ancestor uses.
  [[nodiscard]] double fill(std::size_t slot) const;
  /// Multiplies that allowance, for the joint and its ancestors.
  void tighten(std::size_t slot, double factor);

  /// The channels whose refining could bring a joint back within the limit, the most to blame
  /// first, among those of so many levels from it up.
  [[nodiscard]] std::vector<std::size_t> suspects(std::size_t slot, std::size_t levels) const;

 private:
  /// One way to round a joint in a search.
  struct Attempt {
    /// A bit for each channel, the first highest: whether it takes its second nearest value.
    std::uint32_t flips = 0;
    /// What the flips above and at this joint leave of the search's allowance.
    double allowance = 0;
  };

  [[nodiscard]] bool settle(std::size_t slot);
  [[nodiscard]] double squared_error(std::size_t slot) const;
  [[nodiscard]] std::vector<std::pair<std::size_t, double>> floors_above(std::size_t slot) const;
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

  std::vector<double> limits_;
  std::vector<Feedback> feedback_;
  std::vector<Rounding> roundings_;
  /// Each joint's matrix in model space, as decoded.
  std::vector<Affine> decoded_;
  /// The error of the joint being rounded, before its own channels add theirs.
  Affine inherited_;
  std::vector<std::uint8_t> stale_;
  /// No slot before this is stale.
  std::size_t next_ = 0;
  std::size_t version_ = 0;
};

}  // namespace tarsus::detail
