#pragma once

#include <array>
#include <charconv>
#include <string>

namespace tarsus::detail {

/// A number for a message: six significant digits, whatever the locale.
[[nodiscard]] inline std::string to_text(double number) {
  std::array<char, 32> text{};
  char* const first = text.data();
  return {first, std::to_chars(first, &text.back(), number, std::chars_format::general, 6).ptr};
}

}  // namespace tarsus::detail
