#pragma once

#include <cstddef>

#include "bake/compress/budget.hpp"
#include "tarsus/bake/compress.hpp"

namespace tarsus::detail {

/// All that differs between efforts. Each setting trades time for bytes, and none affects the
/// bound.
struct SearchSettings {
  /// The mean squared error that plans aim at, as a fraction of the limit's square. Aiming high
  /// leaves more rows for the search to mend.
  double aimed_error;
  /// Poses within this many radians of each other share their feedback.
  double alike_tolerance;
  /// Segments start on multiples of this many rows.
  std::size_t cut_spacing;
  /// Whether to polish every candidate for a curve, and not just the best.
  bool polishes_all;
  /// How many moving ancestors a search may go up, and how many roundings it may try from each.
  int search_levels;
  int search_steps;
};

constexpr SearchSettings settings_for(Effort effort) {
  if (effort == Effort::kFast) return {0.22, 0.25, 8, false, 4, 80};
  return {0.45, 0.1, 2, true, 8, 600};
}

/// One clip to compress, and what is asked of it.
struct Job : Motion {
  const Survey* survey;
  Budget budget;
  SearchSettings search;
  bool is_for_download = false;

  /// The fraction of a joint's room by which its constants may be rounded, to have fewer digits.
  [[nodiscard]] double coarseness() const { return is_for_download ? 0.05 : 0; }

  /// How much of the room of the joints from `slot` down one unit of a component may take.
  [[nodiscard]] double lever(std::size_t slot, std::size_t component) const {
    return survey->joints[slot].levers[component] / budget.least_rooms[slot];
  }
};

}  // namespace tarsus::detail
