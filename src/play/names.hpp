#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "tarsus/anim/skeleton.hpp"
#include "tarsus/core/function_ref.hpp"

namespace tarsus::detail {

/// The index with this name, or a sentence that suggests another.
[[nodiscard]] Result<int> index_among(std::size_t count,
                                      FunctionRef<std::string_view(std::size_t)> name_at,
                                      std::string_view name, const char* kind);

template <class Items, class Name>
[[nodiscard]] Result<int> index_by_name(const Items& items, Name name_of, std::string_view name,
                                        const char* kind) {
  return index_among(
      items.size(),
      [&](std::size_t i) -> std::string_view { return std::invoke(name_of, items[i]); }, name,
      kind);
}

[[nodiscard]] Result<int> joint_by_name(const Skeleton& skeleton, std::string_view name);

}  // namespace tarsus::detail
