#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tarsus/anim/skeleton.hpp"
#include "tarsus/core/messages.hpp"

namespace tarsus::detail {

/// The index of the item with this name, or a sentence that suggests another.
template <class Items, class Name>
[[nodiscard]] Result<int> index_by_name(const Items& items, Name name_of, std::string_view name,
                                        const std::string& kind) {
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (std::invoke(name_of, items[i]) == name) return static_cast<int>(i);
  }
  std::vector<std::string> known(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) known[i] = std::invoke(name_of, items[i]);
  return failure(ErrorCode::kBadInput,
                 "no " + kind + " is named '" + std::string(name) + "'" + suggest(name, known));
}

[[nodiscard]] inline Result<int> joint_by_name(const Skeleton& skeleton, std::string_view name) {
  return index_by_name(skeleton.joints(), &Joint::name, name, "joint");
}

/// FNV-1a. Saved states hold such hashes.
[[nodiscard]] constexpr std::uint32_t hash_of_name(std::string_view name) noexcept {
  std::uint32_t hash = 2166136261U;
  for (const char letter : name) hash = (hash ^ static_cast<unsigned char>(letter)) * 16777619U;
  return hash;
}

}  // namespace tarsus::detail
