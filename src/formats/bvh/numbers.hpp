#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

namespace tarsus::bvh {

/// The value of a whole word, if it is a finite number with this decimal mark.
[[nodiscard]] std::optional<double> number_in(std::string_view word, char mark) noexcept;

/// Takes such numbers from the start of `text` while blanks part them, and returns how many. It may
/// stop before any of them, and does at the end of the line. Requires 8 bytes before the text.
std::size_t take_numbers(std::string_view& text, char mark, std::span<double> out) noexcept;

}  // namespace tarsus::bvh
