#pragma once

#include <cstddef>
#include <functional>

namespace tarsus {

/// The caller's threads, since Tarsus starts none. Must call `body` once for each index below
/// `count`, in any order and on any threads, and return when all the calls have.
using ParallelFor =
    std::function<void(std::size_t count, const std::function<void(std::size_t)>& body)>;

/// Calls `body` for each index below `count`: through `parallel_for` or, if it is empty, in order.
inline void run_parallel(const ParallelFor& parallel_for, std::size_t count,
                         const std::function<void(std::size_t)>& body) {
  if (parallel_for) {
    parallel_for(count, body);
    return;
  }
  for (std::size_t i = 0; i < count; ++i) body(i);
}

}  // namespace tarsus
