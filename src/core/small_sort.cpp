#include "core/small_sort.hpp"

namespace tarsus::detail {

void heap_sort(std::size_t count, FunctionRef<bool(std::size_t, std::size_t)> is_less,
               FunctionRef<void(std::size_t, std::size_t)> swap) {
  const auto sink = [&](std::size_t parent, std::size_t end) {
    for (std::size_t child = 2 * parent + 1; child < end; child = 2 * parent + 1) {
      if (child + 1 < end && is_less(child, child + 1)) ++child;
      if (!is_less(parent, child)) return;
      swap(std::exchange(parent, child), child);
    }
  };
  for (std::size_t parent = count / 2; parent-- > 0;) sink(parent, count);
  for (std::size_t end = count; end-- > 1;) {
    swap(0, end);
    sink(0, end);
  }
}

}  // namespace tarsus::detail
