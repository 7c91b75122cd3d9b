#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <future>
#include <optional>
#include <thread>
#include <vector>

#include "tarsus/jobs/context.hpp"

// A JobContext's threads from the standard library, for Python and for a program without oneTBB.

namespace tarsus::detail {

/// The threads end with each call, so that a later fork, as multiprocessing makes, is safe. A call
/// from one of them runs on that one alone.
inline void run_on_threads(std::size_t threads, std::size_t count,
                           const std::function<void(std::size_t)>& body) {
  thread_local bool is_worker = false;
  if (is_worker || count < 2) {
    for (std::size_t i = 0; i < count; ++i) body(i);
    return;
  }
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> workers(std::min(threads, count));
  for (std::future<void>& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      is_worker = true;
      for (std::size_t i = next++; i < count; i = next++) body(i);
    });
  }
  for (std::future<void>& worker : workers) worker.get();
}

inline ParallelFor use_standard_threads(std::optional<std::size_t> wanted) {
  const std::size_t cores = std::thread::hardware_concurrency();
  const std::size_t threads = std::min(wanted.value_or(cores), cores);
  return threads > 1 ? ParallelFor(std::bind_front(run_on_threads, threads)) : ParallelFor();
}

}  // namespace tarsus::detail
