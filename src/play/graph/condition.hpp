#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "tarsus/play/graph_description.hpp"

namespace tarsus::detail {

/// What a condition can test beside the parameters, which are numbered from 0.
inline constexpr int kStateTime = -1;
inline constexpr int kStateProgress = -2;
inline constexpr int kStateRemaining = -3;

/// Where a condition ends.
inline constexpr int kHolds = -1;
inline constexpr int kFails = -2;

struct Comparison {
  int subject = 0;
  float value = 0;
  /// What comes next if the subject is less than the value, equal to it, or greater: a later
  /// comparison, or an end.
  std::array<int, 3> next{};
};

/// Starts at its first comparison. Empty always holds.
using Condition = std::vector<Comparison>;

/// Whether the word cannot name a parameter, being part of the language or not one word.
[[nodiscard]] bool is_reserved_in_conditions(std::string_view word);

[[nodiscard]] Result<Condition> parse_condition(std::string_view text,
                                                std::span<const GraphParameter> parameters);

[[nodiscard]] inline bool reads(const Condition& condition, int subject) noexcept {
  return std::ranges::find(condition, subject, &Comparison::subject) != condition.end();
}

/// `value_of` gives a subject's.
template <class ValueOf>
[[nodiscard]] bool holds(const Condition& condition, const ValueOf& value_of) noexcept {
  int at = condition.empty() ? kHolds : 0;
  while (at >= 0) {
    const Comparison& test = condition[at];
    const double value = value_of(test.subject);
    at = test.next[value < test.value ? 0 : (value > test.value ? 2 : 1)];
  }
  return at == kHolds;
}

}  // namespace tarsus::detail
