#pragma once

#include <cstddef>
#include <functional>
#include <utility>

#include "tarsus/core/function_ref.hpp"

namespace tarsus::detail {

/// Sorts the items from 0 to `count`, which it knows only by their places.
void heap_sort(std::size_t count, FunctionRef<bool(std::size_t, std::size_t)> is_less,
               FunctionRef<void(std::size_t, std::size_t)> swap);

/// A sort for load time. All types share its code, which a page has to download.
template <class Range, class Key = std::identity>
void small_sort(Range& range, Key key = {}) {
  heap_sort(
      range.size(),
      [&](std::size_t a, std::size_t b) {
        return std::invoke(key, range[a]) < std::invoke(key, range[b]);
      },
      [&](std::size_t a, std::size_t b) { std::swap(range[a], range[b]); });
}

}  // namespace tarsus::detail
