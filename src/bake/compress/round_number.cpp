#include "bake/compress/round_number.hpp"

#include <cstdlib>

namespace tarsus::detail {
namespace {

/// Two digits times a power of ten.
RoundNumber make_number(int digits, int exponent) {
  double power = 1;
  for (int i = 0; i < std::abs(exponent); ++i) power *= 10;
  std::string text = std::to_string(digits);
  if (exponent >= 0) return {digits * power, text.append(exponent, '0')};

  if (exponent < -1) text.insert(0, -exponent - 1, '0');
  text.insert(1, ".");
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return {digits / power, text};
}

}  // namespace

RoundNumber next_round_number(double least) {
  for (int exponent = -13;; ++exponent) {
    for (const int digits : {10, 12, 15, 20, 25, 30, 40, 50, 60, 80}) {
      RoundNumber number = make_number(digits, exponent);
      if (number.value > least * 1.001) return number;
    }
  }
}

}  // namespace tarsus::detail
