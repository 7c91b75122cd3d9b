#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>

namespace tarsus::detail {

/// Names for a message: "'a', 'b' and 3 more".
[[nodiscard]] inline std::string listing(std::span<const std::string> names) {
  const std::size_t shown = std::min<std::size_t>(names.size(), 16);
  std::string text;
  for (const std::string& name : names.first(shown))
    text += (text.empty() ? "'" : ", '") + name + "'";
  if (shown < names.size()) text += " and " + std::to_string(names.size() - shown) + " more";
  return text;
}

}  // namespace tarsus::detail
