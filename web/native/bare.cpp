// A page has no environment and no standard error. With these, the C and C++ libraries leave out
// their formatting and their system calls, and a module imports nothing but its host's functions.

#ifdef __wasm__

#include <__verbose_abort>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <string>

extern "C" char* getenv(const char*) { return nullptr; }

extern "C" [[noreturn]] void abort_message(const char*, ...) { __builtin_trap(); }

// The C library was built without the bulk memory instructions, which these become.
extern "C" {
void* memcpy(void* to, const void* from, size_t size) { return __builtin_memcpy(to, from, size); }
void* memmove(void* to, const void* from, size_t size) { return __builtin_memmove(to, from, size); }
void* memset(void* to, int value, size_t size) { return __builtin_memset(to, value, size); }
}

// Without the new handler, which nothing sets, and the message, which nobody could read.
void* operator new(size_t size) {
  void* const block = malloc(size == 0 ? 1 : size);
  if (block == nullptr) __builtin_trap();
  return block;
}
void operator delete(void* block) noexcept { free(block); }

// On plain malloc, since the aligned one is a tenth of the smallest module's C library. The word
// before the block has what to free.
void* operator new(size_t size, std::align_val_t alignment) {
  const auto mask = static_cast<std::uintptr_t>(alignment) - 1;
  void* const whole = operator new(size + mask + 1);
  auto** const block =
      reinterpret_cast<void**>((reinterpret_cast<std::uintptr_t>(whole) | mask) + 1);
  block[-1] = whole;
  return block;
}
void operator delete(void* block, std::align_val_t) noexcept {
  if (block != nullptr) operator delete(static_cast<void**>(block)[-1]);
}

// std::to_string without its tables, for the entries whose link wraps that.
std::string digits(unsigned long long number) asm("__wrap__ZNSt3__29to_stringEy");
std::string digits(unsigned long number) asm("__wrap__ZNSt3__29to_stringEm");
std::string digits(unsigned number) asm("__wrap__ZNSt3__29to_stringEj");
std::string digits(int number) asm("__wrap__ZNSt3__29to_stringEi");

std::string digits(unsigned long long number) {
  std::string text = number < 10 ? "" : digits(number / 10);
  text.push_back(static_cast<char>('0' + (number % 10)));
  return text;
}
std::string digits(unsigned long number) { return digits(number + 0ULL); }
std::string digits(unsigned number) { return digits(number + 0ULL); }
std::string digits(int number) {
  return number < 0 ? "-" + digits(0U - number) : digits(0U + number);
}

void std::__libcpp_verbose_abort(const char*, ...) { __builtin_trap(); }

#endif
