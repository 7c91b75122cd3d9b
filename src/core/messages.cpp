#include "tarsus/core/messages.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "tarsus/core/names.hpp"

namespace tarsus::detail {
namespace {

/// Letters to insert, remove or change, whatever their case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto folded = [](char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
  };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t changed = diagonal + (folded(letter) == folded(b[j]) ? 0 : 1);
      diagonal = std::exchange(row[j + 1], std::min({changed, row[j] + 1, row[j + 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string suggest(std::string_view name, std::span<const std::string> known) {
  constexpr std::size_t kLongestCompared = 100;
  constexpr std::size_t kMostListed = 12;
  if (known.empty()) return "";
  name = name.substr(0, kLongestCompared);

  const std::string* nearest = nullptr;
  std::size_t least = std::min(name.size(), 2 + name.size() / 3);
  for (const std::string& other : known) {
    const std::string_view whole = std::string_view(other).substr(0, kLongestCompared);
    const std::size_t distance =
        std::min(edit_distance(name, whole), edit_distance(name, without_namespace(whole)));
    // People seldom get the first letter wrong.
    const bool breaks_tie = nearest != nullptr && distance == least && other.starts_with(name[0]) &&
                            !nearest->starts_with(name[0]);
    if (distance >= least && !breaks_tie) continue;
    least = distance;
    nearest = &other;
  }
  if (nearest != nullptr) return "; did you mean '" + *nearest + "'?";

  std::string text = "; there are";
  for (const std::string& other : known.first(std::min(known.size(), kMostListed))) {
    text += (&other == known.data() ? " '" : ", '") + other + "'";
  }
  if (known.size() <= kMostListed) return text;
  return text + " and " + std::to_string(known.size() - kMostListed) + " more";
}

}  // namespace tarsus::detail
