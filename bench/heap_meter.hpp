#pragma once

#include <cstddef>
#include <functional>

namespace tarsus::bench {

/// The most bytes that `work` holds at once from the plain operator new. For one thread.
std::size_t peak_heap_of(const std::function<void()>& work);

}  // namespace tarsus::bench
