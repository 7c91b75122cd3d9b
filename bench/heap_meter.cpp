#include "heap_meter.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

namespace {

/// Each block starts with its size, padded to keep the alignment.
constexpr std::size_t kPrefix = alignof(std::max_align_t);

std::size_t in_use = 0;
std::size_t peak = 0;

}  // namespace

void* operator new(std::size_t size) {
  auto* block = static_cast<std::byte*>(std::malloc(kPrefix + size));
  if (block == nullptr) throw std::bad_alloc();
  std::memcpy(block, &size, sizeof(size));
  in_use += size;
  peak = std::max(peak, in_use);
  return block + kPrefix;
}

void operator delete(void* memory) noexcept {
  if (memory == nullptr) return;
  std::byte* block = static_cast<std::byte*>(memory) - kPrefix;
  std::size_t size = 0;
  std::memcpy(&size, block, sizeof(size));
  in_use -= size;
  std::free(block);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept { operator delete(memory); }

std::size_t tarsus::bench::peak_heap_of(const std::function<void()>& work) {
  const std::size_t before = in_use;
  peak = before;
  work();
  return peak - before;
}
