#pragma once

#include <cstddef>
#include <cstdint>

// An emulated board, which reaches the host's files by semihosting.

namespace board {

int open(const char* name, bool for_writing);
/// Returns whether all of it was read.
bool read(int file, void* bytes, std::size_t count);
void write(int file, const void* bytes, std::size_t count);

/// With QEMU's `-icount shift=0`, to within 40. It wraps round.
std::uint32_t instructions();
/// Calls of malloc and of free.
std::uint32_t heap_calls();
/// Statics, the highest that the heap has been, and the deepest that the stack has been.
std::uint32_t static_bytes();
std::uint32_t heap_bytes();
std::uint32_t stack_bytes();

/// The program.
int run();

}  // namespace board
