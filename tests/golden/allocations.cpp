#include "golden/allocations.hpp"

#include <cstdlib>
#include <new>

std::size_t tarsus::test::allocations = 0;

void* operator new(std::size_t size) {
  ++tarsus::test::allocations;
  void* block = std::malloc(size + 1);
  if (block == nullptr) std::abort();
  return block;
}
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return operator new(size);
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { std::free(block); }
