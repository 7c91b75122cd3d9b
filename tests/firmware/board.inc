#include <cstring>

#include "board.h"

extern "C" {
extern char data, data_end, data_image, end, stack_top;
extern void (*constructors)();
extern void (*constructors_end)();
void* __real__malloc_r(void*, std::size_t);
void __real__free_r(void*, void*);
}

namespace {

constexpr std::uint32_t kPaint = 0xA5C3E187;
constexpr std::size_t kPaintedBytes = 128 * 1024;

char* heap_top = &end;
std::uint32_t calls = 0;

volatile std::uint32_t& at(std::uintptr_t address) {
  return *reinterpret_cast<volatile std::uint32_t*>(address);
}

int ask_host(int request, const void* block) {
  register int r0 asm("r0") = request;
  register const void* r1 asm("r1") = block;
  asm volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
  return r0;
}

int ask_host(int request, std::uintptr_t a, std::uintptr_t b, std::uintptr_t c) {
  const std::uintptr_t block[] = {a, b, c};
  return ask_host(request, block);
}

std::uintptr_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

}  // namespace

extern "C" {

[[noreturn]] void _exit(int status) {
  for (;;) ask_host(0x20, 0x20026, status, 0);
}

[[noreturn]] void crash() { _exit(70); }

void* _sbrk(int more) { return (heap_top += more) - more; }

void* __wrap__malloc_r(void* state, std::size_t size) {
  ++calls;
  return __real__malloc_r(state, size);
}

void __wrap__free_r(void* state, void* block) {
  ++calls;
  __real__free_r(state, block);
}

[[noreturn]] void reset() {
#ifdef __ARM_FP
  at(0xE000ED88) = 0xF << 20;
  asm volatile("dsb; isb");
#endif
  std::memcpy(&data, &data_image, &data_end - &data);
  std::memset(&data_end, 0, &end - &data_end);
  const std::uintptr_t top = address_of(&stack_top);
  for (std::uintptr_t word = top - kPaintedBytes; word < top - 256; word += 4) at(word) = kPaint;
  // The first timer counts down at 25 MHz.
  at(0x40000008) = UINT32_MAX;
  at(0x40000000) = 1;
  for (auto* constructor = &constructors; constructor < &constructors_end; ++constructor)
    (*constructor)();
  _exit(board::run());
}
}

namespace board {

int open(const char* name, bool for_writing) {
  return ask_host(1, address_of(name), for_writing ? 5 : 1, std::strlen(name));
}

bool read(int file, void* bytes, std::size_t count) {
  return ask_host(6, file, address_of(bytes), count) == 0;
}

void write(int file, const void* bytes, std::size_t count) {
  ask_host(5, file, address_of(bytes), count);
}

std::uint32_t instructions() { return 0 - 40 * at(0x40000004); }
std::uint32_t heap_calls() { return calls; }
std::uint32_t static_bytes() { return &end - &data; }
std::uint32_t heap_bytes() { return heap_top - &end; }

std::uint32_t stack_bytes() {
  std::uintptr_t word = address_of(&stack_top) - kPaintedBytes;
  while (at(word) == kPaint) word += 4;
  return address_of(&stack_top) - word;
}

}  // namespace board
