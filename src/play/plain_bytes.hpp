#pragma once

#include <cmath>
#include <cstring>
#include <initializer_list>
#include <string>

#include "tarsus/core/bytes.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/core/vec3.hpp"

// For states that come back as bytes.

namespace tarsus::detail {

template <class State>
[[nodiscard]] Result<State> from_plain_bytes(Bytes bytes) {
  if (bytes.size() != sizeof(State)) {
    return failure(ErrorCode::kBadInput, "the saved state has " + std::to_string(bytes.size()) +
                                             " bytes, but should have " +
                                             std::to_string(sizeof(State)));
  }
  State state;
  std::memcpy(static_cast<void*>(&state), bytes.data(), sizeof(State));
  return state;
}

/// Whether each is small enough that a clock can still tell half a stride more, and so not NaN.
[[nodiscard]] inline bool are_sane(std::initializer_list<double> numbers) noexcept {
  for (const double number : numbers) {
    if (!(std::abs(number) < 1e14)) return false;
  }
  return true;
}

[[nodiscard]] inline tl::unexpected<Error> damaged_state() {
  return failure(ErrorCode::kBadInput, "the saved state is damaged");
}

}  // namespace tarsus::detail
