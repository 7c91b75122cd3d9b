#pragma once

#include <cmath>
#include <string>

namespace tarsus::detail {

/// With at most three decimals: `0.25`, `-3`. By way of an integer, since the standard library's
/// tables for printing floats would add 100 KB to a page's download.
[[nodiscard]] inline std::string number_text(double value) {
  if (!(std::abs(value) < 1e15)) return value < 0 ? "-huge" : "huge";
  const long long milli = std::llround(std::abs(value) * 1000);
  std::string text =
      std::to_string(milli / 1000) + "." + std::to_string(1000 + milli % 1000).substr(1);
  while (text.ends_with('0')) text.pop_back();
  if (text.ends_with('.')) text.pop_back();
  return value < 0 && milli != 0 ? "-" + text : text;
}

}  // namespace tarsus::detail
