#include "tarsus/core/names.hpp"

#include <algorithm>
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

std::vector<std::string> names_listed(std::span<const std::string> words,
                                      std::span<const std::string> known) {
  std::vector<std::string> names;
  for (std::string_view rest : words) {
    for (bool is_last = false; !is_last;) {
      std::size_t size = std::min(rest.find(','), rest.size());
      for (const std::string& name : known) {
        if (rest.starts_with(name) && (rest.size() == name.size() || rest[name.size()] == ','))
          size = std::max(size, name.size());
      }
      names.emplace_back(rest.substr(0, size));
      rest.remove_prefix(std::min(rest.find_first_not_of(", ", size), rest.size()));
      is_last = rest.empty();
    }
  }
  return names;
}

std::string detail::name_on_other_side(std::string_view name) {
  const auto is_upper = [&](std::size_t i) { return name[i] >= 'A' && name[i] <= 'Z'; };
  const auto is_lower = [&](std::size_t i) {
    return i < name.size() && name[i] >= 'a' && name[i] <= 'z';
  };
  const auto parts_words = [&](std::size_t at) {
    if (at == name.size() || !(is_lower(at - 1) || is_upper(at - 1))) return true;
    if (is_lower(at)) return false;
    return !is_upper(at) || !is_upper(at - 1) || is_lower(at + 1);
  };
  std::string other;
  for (std::size_t from = 0, to = 1; to <= name.size(); ++to) {
    if (!parts_words(to)) continue;
    const std::string_view word = name.substr(from, to - from);
    std::string_view swapped = word;
    for (const auto& [left, right] : kSideWords) {
      if (word == left) swapped = right;
      if (word == right) swapped = left;
    }
    other += swapped;
    from = to;
  }
  return other;
}

bool detail::name_has_any(std::string_view name, std::initializer_list<std::string_view> words) {
  const auto lower = [](char c) {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  };
  return std::ranges::any_of(words, [&](std::string_view word) {
    return !std::ranges::search(name, word, {}, lower).empty();
  });
}

bool detail::is_ankle_name(std::string_view name) {
  return name_has_any(name, {"foot", "ankle", "paw", "hoof"}) &&
         !name_has_any(name, {"ik", "control", "ctrl", "pole", "target", "roll", "spawn"});
}

bool detail::is_foot_link_name(std::string_view name) {
  return name_has_any(name, {"foot", "feet", "toe", "paw", "sole"});
}

}  // namespace tarsus
