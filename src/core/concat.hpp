#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace tarsus::detail {

using AppendPiece = void (*)(std::string& text, const void* piece);

void append_literal(std::string& text, const void* letters);
void append_integer(std::string& text, std::uint64_t bits, bool is_negative);

template <class Piece>
void append_piece(std::string& text, const void* address) {
  const Piece& piece = *static_cast<const Piece*>(address);
  if constexpr (std::integral<Piece>) {
    append_integer(text, static_cast<std::uint64_t>(piece), std::cmp_less(piece, 0));
  } else {
    text += piece;
  }
}

template <class Piece>
inline constexpr AppendPiece kAppendPiece = append_piece<Piece>;
template <class Piece>
  requires std::is_array_v<Piece>
inline constexpr AppendPiece kAppendPiece<Piece> = append_literal;

/// `appends` ends with a null.
[[nodiscard]] std::string concat_pieces(const AppendPiece* appends, const void* const* pieces);

/// Texts and integers, one after another. A chain of `+` costs its caller a temporary string for
/// each piece, and this one address: the runtime's messages use it, since a page downloads them.
template <class... Pieces>
[[nodiscard]] std::string concat(const Pieces&... pieces) {
  static constexpr std::array<AppendPiece, sizeof...(Pieces) + 1> kAppends{kAppendPiece<Pieces>...};
  const std::array<const void*, sizeof...(Pieces)> addresses{static_cast<const void*>(&pieces)...};
  return concat_pieces(kAppends.data(), addresses.data());
}

}  // namespace tarsus::detail
