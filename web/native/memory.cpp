// Short forms of the libraries' longest memory functions, for an entry that counts its bytes.

#ifdef __wasm_bulk_memory__

#include <cstring>
#include <new>

// Each is one instruction. The C library was built without them, and has unrolled loops instead.

extern "C" void* memcpy(void* to, const void* from, std::size_t size) {
  return __builtin_memcpy(to, from, size);
}

extern "C" void* memmove(void* to, const void* from, std::size_t size) {
  return __builtin_memmove(to, from, size);
}

extern "C" void* memset(void* to, int value, std::size_t size) {
  return __builtin_memset(to, value, size);
}

// Aligned memory is cut from a larger block, whose address lies just before it. The other aligned
// forms call these, but for those with std::nothrow.

void* operator new(std::size_t size, std::align_val_t alignment) {
  const auto step = static_cast<std::size_t>(alignment);
  if (size + step < size) __builtin_trap();
  char* const block = static_cast<char*>(operator new(size + step));
  void* const memory = __builtin_align_down(block + step, step);
  static_cast<void**>(memory)[-1] = block;
  return memory;
}

void* operator new(std::size_t size, std::align_val_t alignment, const std::nothrow_t&) noexcept {
  return operator new(size, alignment);
}

void* operator new[](std::size_t size, std::align_val_t alignment, const std::nothrow_t&) noexcept {
  return operator new(size, alignment);
}

void operator delete(void* memory, std::align_val_t) noexcept {
  if (memory != nullptr) operator delete(static_cast<void**>(memory)[-1]);
}

#endif
