#pragma once

#include <string_view>
#include <vector>

#include "tarsus/core/result.hpp"

// The kernels exist for several instruction sets, whose results are bit-identical. The first call
// of one picks the set that the variable TARSUS_SIMD names or, failing that, the best that the CPU
// has. Names are Highway's: AVX3 (AVX-512), AVX2, SSE4, SSSE3, NEON, WASM, and EMU128 for plain
// C++.

namespace tarsus {

/// The instruction set in use.
[[nodiscard]] std::string_view simd_target() noexcept;

/// Those that this build can run on this CPU, best first.
[[nodiscard]] std::vector<std::string_view> simd_targets();

/// Switches the whole process to one of simd_targets(), named in any letter case.
/// Safe while other threads sample.
[[nodiscard]] Result<void> select_simd(std::string_view target);

/// Obeys TARSUS_SIMD now, if it is set, and fails where the first kernel call would ignore it.
[[nodiscard]] Result<void> select_simd_from_environment();

}  // namespace tarsus
