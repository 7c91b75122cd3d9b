#include "core/concat.hpp"

namespace tarsus::detail {

void append_literal(std::string& text, const void* letters) {
  text += static_cast<const char*>(letters);
}

void append_integer(std::string& text, std::uint64_t bits, bool is_negative) {
  const std::uint64_t size = is_negative ? 0 - bits : bits;
  if (is_negative) text += '-';
  if (size >= 10) append_integer(text, size / 10, false);
  text += static_cast<char>('0' + size % 10);
}

std::string concat_pieces(const AppendPiece* appends, const void* const* pieces) {
  std::string text;
  for (; *appends != nullptr; ++appends, ++pieces) (*appends)(text, *pieces);
  return text;
}

}  // namespace tarsus::detail
