#pragma once

#include <array>
#include <cstdint>

#include "vision/follow/patch.hpp"

namespace tarsus::detail::vision {

/// A print that matches its picture only in part, compared with that all over. It tells what is
/// covered from what is another design.
class Survey {
 public:
  /// The print has `light` times the target's grey levels.
  Survey(const ImageTarget& target, const View& view, const Pyramid& frame, double light);

  /// Whether the print is something else in the same frame, such as a card of the same game that
  /// was never added. Less than that may be colouring, or pieces that stand on it.
  [[nodiscard]] bool shows_other_art() const;

  /// Whether it differs at all, but for what reaches in from outside as a hand or a shadow does.
  [[nodiscard]] bool differs_within() const;

 private:
  /// Those from kUnclear on may be covered.
  enum class Cell : std::uint8_t {
    kUnseen,
    kPlain,
    kHasMarks,
    kUnclear,
    kLacksMarks,
    kHasMore,
    kHasOther,
  };

  static constexpr int kSide = 32;
  static constexpr int kRow = kSide + 2;

  [[nodiscard]] static Cell classify(const PatchLikeness& tile, double light);

  /// A grid in the frame, in a rim of unseen cells.
  std::array<Cell, std::size_t{kRow} * kRow> cells_{};
  int marked_ = 0;
};

}  // namespace tarsus::detail::vision
