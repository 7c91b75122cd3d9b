#pragma once

#include <string>

namespace tarsus::detail {

/// A number that is worth suggesting to a person.
struct RoundNumber {
  double value;
  /// Plain decimal digits, with no exponent.
  std::string text;
};

/// The first of 1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6 and 8 times a power of ten that is clearly more
/// than `least`, from 1e-12 up. Requires a finite number.
[[nodiscard]] RoundNumber next_round_number(double least);

}  // namespace tarsus::detail
