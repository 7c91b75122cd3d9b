#include "anim/codec2/decoder.hpp"

#include <bit>

#include "anim/kernels/tables.hpp"
#include "tarsus/anim/codec2.hpp"

namespace tarsus::detail::codec2 {
namespace {

constexpr Constants::Vector pairs_of(std::uint32_t low, std::uint32_t high) {
  return tabulate<std::uint32_t, 16>([&](std::size_t) { return low | high << 16U; });
}

constexpr Constants::Vector halves_of(std::uint32_t half) { return pairs_of(half, half); }

constexpr Constants::Vector repeated(const std::array<std::uint8_t, 16>& bytes) {
  return std::bit_cast<Constants::Vector>(
      tabulate<std::uint8_t, 64>([&](std::size_t i) { return bytes[i % 16]; }));
}

constexpr Constants kValues{.low_nibble = halves_of(0xF),
                            .low_three_bits = halves_of(7),
                            .both_bytes = halves_of(0x0101),
                            .high_bytes = halves_of(0x0001),
                            .low_bytes = halves_of(0x0203),
                            .no_high_byte = halves_of(0x8000),
                            .eight = halves_of(8),
                            .powers_of_two = repeated(kPowersOfTwo),
                            .top_bits = repeated(kTopBits),
                            .size_bias = halves_of(kSizeBias),
                            .range_step = halves_of(kRangeStep),
                            .residual_and_quartic = pairs_of(1, 1U << (16 - kRangeBits))};

}  // namespace

constinit const Constants& kConstants = kValues;

}  // namespace tarsus::detail::codec2
