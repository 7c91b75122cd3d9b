#pragma once

#include <string_view>

#include "tarsus/core/text.hpp"

namespace tarsus::detail {

[[nodiscard]] inline bool has_ending(std::string_view path, std::string_view lower_case) noexcept {
  return path.size() >= lower_case.size() &&
         equals_ignoring_case(path.substr(path.size() - lower_case.size()), lower_case);
}

}  // namespace tarsus::detail
