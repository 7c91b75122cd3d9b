#include "tarsus/core/names.hpp"

#include <cstddef>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

namespace tarsus {

std::vector<std::string> unique_names(std::span<const std::string> names) {
  std::unordered_set<std::string> taken(names.begin(), names.end());
  std::unordered_map<std::string_view, std::size_t> last_number;
  std::vector<std::string> unique(names.begin(), names.end());
  for (std::size_t i = 0; i < names.size(); ++i) {
    std::size_t& number = last_number[names[i]];
    if (++number == 1) continue;
    while (!taken.insert(unique[i] = names[i] + "_" + std::to_string(number)).second) ++number;
  }
  return unique;
}

}  // namespace tarsus
