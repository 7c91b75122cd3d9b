#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "tarsus/core/result.hpp"

// The parts of error messages: numbers, lists of names, suggestions, and a list of faults.

namespace tarsus::detail {

/// With at most `places` decimals, and no zeros or sign that say nothing: `0.25`, `-3`, `0`.
/// Requires from 0 to 17 places.
[[nodiscard]] std::string decimals(double value, int places);

/// A number for a message: six significant digits, whatever the locale.
[[nodiscard]] inline std::string to_text(double number) {
  std::array<char, 32> text{};
  char* const first = text.data();
  return {first, std::to_chars(first, &text.back(), number, std::chars_format::general, 6).ptr};
}

/// Names for a message: "'a', 'b' and 3 more".
[[nodiscard]] inline std::string listing(std::span<const std::string> names) {
  const std::size_t shown = std::min<std::size_t>(names.size(), 16);
  std::string text;
  for (const std::string& name : names.first(shown))
    text += (text.empty() ? "'" : ", '") + name + "'";
  if (shown < names.size()) text += " and " + std::to_string(names.size() - shown) + " more";
  return text;
}

/// How to end a sentence about a name that is not among `known`: "; did you mean 'Walk'?", or else
/// "; there are: 'Idle', 'Walk'".
[[nodiscard]] std::string suggest(std::string_view name, std::span<const std::string> known);

/// Collects all that is wrong with something that a person wrote, a line for each fault.
class Faults {
 public:
  void add(const std::string& place, const std::string& cause) {
    const std::string line = place + (place.empty() ? "" : ": ") + cause;
    // The elements of one list may all have the same fault.
    if (text_.ends_with(line) || ++count_ > kMostListed) return;
    text_ += (text_.empty() ? "" : "\n") + line;
  }

  [[nodiscard]] bool any() const noexcept { return count_ > 0; }

  [[nodiscard]] Result<void> result() const {
    if (!any()) return {};
    if (count_ <= kMostListed) return failure(ErrorCode::kBadInput, text_);
    return failure(ErrorCode::kBadInput,
                   text_ + "\nand " + std::to_string(count_ - kMostListed) + " more faults");
  }

 private:
  static constexpr std::size_t kMostListed = 20;

  std::string text_;
  std::size_t count_ = 0;
};

}  // namespace tarsus::detail
