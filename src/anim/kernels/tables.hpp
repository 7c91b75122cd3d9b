#pragma once

#include <hwy/detect_targets.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

// The kernels' constants, which are the same for every instruction set.

namespace tarsus::detail {

constexpr const char* target_name(std::int64_t target) {
  switch (target) {
    case HWY_AVX3:
      return "AVX3";
    case HWY_AVX2:
      return "AVX2";
    case HWY_SSE4:
      return "SSE4";
    case HWY_SSSE3:
      return "SSSE3";
    case HWY_NEON:
      return "NEON";
    case HWY_WASM:
      return "WASM";
    case HWY_EMU128:
      return "EMU128";
    default:
      return "BASELINE";
  }
}

template <int kValue>
inline constexpr std::integral_constant<int, kValue> kIndex;

template <class T, std::size_t kCount, class Function>
constexpr std::array<T, kCount> tabulate(Function function) {
  std::array<T, kCount> table{};
  for (std::size_t i = 0; i < kCount; ++i) table[i] = static_cast<T>(function(i));
  return table;
}

/// Where a lane's element lies in a list that has one for each set bit of `mask`; -1 if it has
/// none.
constexpr int rank_in_mask(std::size_t mask, std::size_t lane) {
  int rank = 0;
  for (std::size_t i = 0; i < lane; ++i) rank += static_cast<int>(mask >> i & 1U);
  return (mask >> lane & 1U) != 0 ? rank : -1;
}

/// For each mask of eight lanes, each lane's rank plus 8, or 0 if it has none.
alignas(64) inline constexpr auto kExpandLanes = tabulate<std::int8_t, 2048>([](std::size_t i) {
  const int rank = rank_in_mask(i / 8, i % 8);
  return rank < 0 ? 0 : rank + 8;
});

/// For each mask of four lanes, a byte shuffle that puts each element in its lane and 0 elsewhere.
alignas(64) inline constexpr auto kExpandBytes = tabulate<std::uint8_t, 256>([](std::size_t i) {
  const int rank = rank_in_mask(i / 16, i % 16 / 4);
  return rank < 0 ? 0x80 : rank * 4 + i % 4;
});

/// A byte shuffle that fills lane i with four copies of byte i.
alignas(32) inline constexpr auto kSpreadBytes = tabulate<std::uint8_t, 32>([](std::size_t i) {
  return i / 4;
});

/// A byte with its top i bits set.
alignas(16) inline constexpr auto kTopBits = tabulate<std::uint8_t, 16>([](std::size_t i) {
  return 0xFF00U >> (i < 8 ? i : 8);
});

alignas(16) inline constexpr auto kPowersOfTwo = tabulate<std::uint8_t, 16>([](std::size_t i) {
  return 1U << i % 8;
});

}  // namespace tarsus::detail
