#pragma once

#include <array>
#include <cstdint>

namespace tarsus::detail::codec2 {

/// The kernels' constants, each as wide as any vector. They are defined in a file of their own, so
/// that an instruction takes them straight from memory. Where GCC 12 can see them, it builds each
/// in a register and spills it on every call, and turns the multiplications into chains of shifts.
struct alignas(64) Constants {
  using Vector = std::array<std::uint32_t, 16>;

  Vector low_nibble;
  Vector low_three_bits;
  Vector both_bytes;
  Vector high_bytes;
  Vector low_bytes;
  Vector no_high_byte;
  Vector eight;
  Vector powers_of_two;
  Vector top_bits;
  Vector size_bias;
  Vector range_step;
  Vector residual_and_quartic;
};

extern const Constants& kConstants;

}  // namespace tarsus::detail::codec2
