#pragma once

#include <cstddef>
#include <cstring>

#include "tarsus/core/bytes.hpp"
#include "tarsus/core/result.hpp"

namespace tarsus::detail {

/// The size of the GraphState that saved bytes begin with, by its version; 0 if they begin with
/// none.
[[nodiscard]] std::size_t saved_graph_size(Bytes bytes) noexcept;

/// Requires that there are enough bytes.
template <class Plain>
[[nodiscard]] Plain plain_from(Bytes bytes) noexcept {
  Plain plain;
  std::memcpy(static_cast<void*>(&plain), bytes.data(), sizeof(Plain));
  return plain;
}

[[nodiscard]] inline tl::unexpected<Error> damaged_state() {
  return failure(ErrorCode::kBadInput, "the saved state is damaged");
}

}  // namespace tarsus::detail
