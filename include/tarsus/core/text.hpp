#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace tarsus::detail {

struct Utf8Character {
  std::uint32_t code = 0;
  /// 0 if the bytes are not valid UTF-8.
  std::size_t bytes = 0;
};

/// Requires text that is not empty.
[[nodiscard]] Utf8Character first_character(std::string_view text) noexcept;

/// Writes each byte that is not UTF-8 as `\xNN`, which keeps apart the names that U+FFFD would make
/// alike. Returns whether there was any.
bool escape_stray_bytes(std::string& text);

/// Whether `text` is `lower_case` but for the case of its ASCII letters.
[[nodiscard]] bool equals_ignoring_case(std::string_view text,
                                        std::string_view lower_case) noexcept;

/// Takes the next line off `text`, whichever way it ends.
[[nodiscard]] inline std::string_view take_line(std::string_view& text) noexcept {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  return line;
}

}  // namespace tarsus::detail
