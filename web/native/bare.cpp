// A page has no environment and no standard error. With these, the C and C++ libraries leave out
// their formatting and their system calls, and a module imports nothing but its host's functions.

#ifdef __wasm__

#include <__verbose_abort>
#include <cstddef>

extern "C" char* getenv(const char*) { return nullptr; }

extern "C" [[noreturn]] void abort_message(const char*, ...) { __builtin_trap(); }

// The C library was built without the bulk memory instructions, which these become.
extern "C" {
void* memcpy(void* to, const void* from, size_t size) { return __builtin_memcpy(to, from, size); }
void* memmove(void* to, const void* from, size_t size) { return __builtin_memmove(to, from, size); }
void* memset(void* to, int value, size_t size) { return __builtin_memset(to, value, size); }
}

void std::__libcpp_verbose_abort(const char*, ...) { __builtin_trap(); }

#endif
