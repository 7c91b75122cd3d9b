#pragma once

#include <cstdint>

namespace tarsus::detail {

/// Deterministic pseudo-random numbers for searches: SplitMix64.
class Random {
 public:
  /// In [low, high).
  constexpr double between(double low, double high) noexcept {
    std::uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return low + (high - low) * (static_cast<double>((bits ^ (bits >> 31)) >> 11) * 0x1p-53);
  }

 private:
  std::uint64_t state_ = 0;
};

}  // namespace tarsus::detail
