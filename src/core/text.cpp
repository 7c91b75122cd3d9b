#include "tarsus/core/text.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace tarsus::detail {
namespace {

void append_utf8(std::uint32_t code, std::string& text) {
  const auto append = [&](std::uint32_t byte) { text.push_back(static_cast<char>(byte)); };
  const auto continuation = [&](unsigned shift) { append(0x80U | ((code >> shift) & 0x3FU)); };
  if (code < 0x80) {
    append(code);
    return;
  }
  if (code < 0x800) {
    append(0xC0U | (code >> 6U));
  } else if (code < 0x10000) {
    append(0xE0U | (code >> 12U));
    continuation(6);
  } else {
    append(0xF0U | (code >> 18U));
    continuation(12);
    continuation(6);
  }
  continuation(0);
}

std::string from_utf16(Bytes bytes, bool big_endian) {
  const std::size_t count = bytes.size() / 2;
  const auto unit = [&](std::size_t i) {
    const auto first = std::to_integer<std::uint32_t>(bytes[2 * i]);
    const auto second = std::to_integer<std::uint32_t>(bytes[(2 * i) + 1]);
    return big_endian ? (first << 8U) | second : (second << 8U) | first;
  };
  std::string text;
  text.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    std::uint32_t code = unit(i);
    if ((code & 0xFC00U) == 0xD800 && i + 1 < count && (unit(i + 1) & 0xFC00U) == 0xDC00) {
      code = 0x10000 + ((code & 0x3FFU) << 10U) + (unit(++i) & 0x3FFU);
    }
    append_utf8(code, text);
  }
  return text;
}

}  // namespace

std::string_view decode_text(Bytes bytes, std::string& storage) {
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  if (text.starts_with("\xEF\xBB\xBF")) return text.substr(3);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    storage = from_utf16(bytes.subspan(2), text.front() == '\xFE');
    return storage;
  }
  // Without a mark, the zeros of two ASCII letters tell, which no other text has.
  if (text.size() >= 4 && (text[0] == 0) != (text[1] == 0) && (text[0] == 0) == (text[2] == 0) &&
      (text[1] == 0) == (text[3] == 0)) {
    storage = from_utf16(bytes, text[0] == 0);
    return storage;
  }
  return text;
}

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

bool equals_ignoring_case(std::string_view text, std::string_view lower_case) noexcept {
  return std::ranges::equal(text, lower_case, [](char given, char wanted) {
    return (given >= 'A' && given <= 'Z' ? given - 'A' + 'a' : given) == wanted;
  });
}

}  // namespace tarsus::detail
