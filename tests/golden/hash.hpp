#pragma once

#include <cinttypes>
#include <cstdint>
#include <cstdio>
#include <string>

namespace tarsus::test {

/// FNV-1a over bytes or 32-bit words, low byte first.
template <class Numbers>
std::uint64_t hash_of(const Numbers& numbers) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const auto number : numbers) {
    const auto word = static_cast<std::uint32_t>(number);
    for (std::size_t i = 0; i < sizeof(number); ++i) {
      hash = (hash ^ ((word >> (8 * i)) & 0xFF)) * 0x100000001B3;
    }
  }
  return hash;
}

/// Says so if they differ.
inline bool is_golden(std::uint64_t hash, std::uint64_t golden, const std::string& what) {
  if (hash != golden) {
    std::printf("%s: hash 0x%016" PRIX64 ", golden 0x%016" PRIX64 "\n", what.c_str(), hash, golden);
  }
  return hash == golden;
}

}  // namespace tarsus::test
