#pragma once

#include <algorithm>
#include <vector>

namespace tarsus::detail {

/// In place of std::set, whose compiled part would bring the stack unwinder into firmware.
template <class T>
class SortedSet {
 public:
  /// Returns whether it was new.
  bool insert(const T& item) {
    const auto place = std::ranges::lower_bound(items_, item);
    if (place != items_.end() && *place == item) return false;
    items_.insert(place, item);
    return true;
  }

  [[nodiscard]] bool contains(const T& item) const {
    return std::ranges::binary_search(items_, item);
  }

 private:
  std::vector<T> items_;
};

}  // namespace tarsus::detail
