#include "tarsus/core/text.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace tarsus::detail {

Utf8Character first_character(std::string_view text) noexcept {
  constexpr std::array<std::uint32_t, 5> kLeastCode = {0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<std::uint8_t>(text.front());
  const auto ones = static_cast<std::size_t>(std::countl_one(lead));
  const std::size_t length = std::max<std::size_t>(ones, 1);
  if (ones == 1 || ones > 4 || length > text.size()) return {};

  std::uint32_t code = lead & (0x7FU >> ones);
  for (const char letter : text.substr(1, length - 1)) {
    const auto byte = static_cast<std::uint8_t>(letter);
    if ((byte & 0xC0U) != 0x80) return {};
    code = (code << 6U) | (byte & 0x3FU);
  }
  const bool valid =
      code >= kLeastCode[length] && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
  return valid ? Utf8Character{code, length} : Utf8Character{};
}

bool escape_stray_bytes(std::string& text) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string escaped;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t length = first_character(rest).bytes;
    const auto byte = static_cast<unsigned char>(rest.front());
    if (length == 0) escaped += {'\\', 'x', kDigits[byte / 16], kDigits[byte % 16]};
    escaped += rest.substr(0, length);
    rest.remove_prefix(std::max<std::size_t>(length, 1));
  }
  text.swap(escaped);
  return text.size() != escaped.size();
}

bool equals_ignoring_case(std::string_view text, std::string_view lower_case) noexcept {
  return std::ranges::equal(text, lower_case, [](char given, char wanted) {
    return (given >= 'A' && given <= 'Z' ? given - 'A' + 'a' : given) == wanted;
  });
}

}  // namespace tarsus::detail
