// The vector types of the kernels, and the loads and stores that they share.

namespace hn = hwy::HWY_NAMESPACE;

constexpr int kWidth = HWY_TARGET == HWY_AVX2 ? 8 : 4;

constexpr hn::FixedTag<float, kWidth> kF32;
constexpr hn::FixedTag<std::int32_t, kWidth> kI32;
constexpr hn::FixedTag<std::uint16_t, kWidth * 2> kU16;
constexpr hn::FixedTag<std::int16_t, kWidth * 2> kI16;
constexpr hn::FixedTag<std::uint8_t, kWidth * 4> kU8;
constexpr hn::FixedTag<std::uint8_t, kWidth * 2> kHalfU8;
constexpr hn::FixedTag<std::uint8_t, kWidth> kQuarterU8;

using Floats = hn::Vec<decltype(kF32)>;
using Ints = hn::Vec<decltype(kI32)>;
using Shorts = hn::Vec<decltype(kU16)>;

HWY_INLINE Floats all(float value) { return Set(kF32, value); }
HWY_INLINE Floats load(const float* values) { return LoadU(kF32, values); }
HWY_INLINE Floats to_floats(Ints values) { return ConvertTo(kF32, values); }
/// Grey levels less 128. A value that cannot be negative would get WebAssembly's unsigned
/// conversion, which is slow on x86.
HWY_INLINE Floats centred(Ints grey) { return to_floats(grey - Set(kI32, 128)); }
HWY_INLINE Ints load_ints(const std::uint8_t* bytes) {
  return PromoteTo(kI32, LoadU(kQuarterU8, bytes));
}
HWY_INLINE float sum_of(Floats values) { return GetLane(SumOfLanes(kF32, values)); }

/// Requires values under 256.
HWY_INLINE void store_bytes(Shorts values, std::uint8_t* bytes) {
  StoreU(DemoteTo(kHalfU8, BitCast(kI16, values)), kHalfU8, bytes);
}

/// One bit a lane, lowest first.
HWY_INLINE unsigned bits_of(hn::Mask<decltype(kF32)> mask) {
#if HWY_TARGET == HWY_WASM
  // Highway 1.0.3 takes the lanes out one at a time here.
  return wasm_i32x4_bitmask(mask.raw);
#else
  std::array<std::uint8_t, 8> bytes{};
  StoreMaskBits(kF32, mask, bytes.data());
  return bytes[0];
#endif
}

/// The four bytes at each offset.
HWY_INLINE Ints gather(const std::uint8_t* bytes, Ints offsets) {
#if HWY_TARGET == HWY_WASM
  // Highway 1.0.3 goes through the stack here, and the wide load then waits for the narrow stores.
  v128_t lanes = wasm_v128_load32_zero(bytes + wasm_i32x4_extract_lane(offsets.raw, 0));
  lanes = wasm_v128_load32_lane(bytes + wasm_i32x4_extract_lane(offsets.raw, 1), lanes, 1);
  lanes = wasm_v128_load32_lane(bytes + wasm_i32x4_extract_lane(offsets.raw, 2), lanes, 2);
  return Ints{wasm_v128_load32_lane(bytes + wasm_i32x4_extract_lane(offsets.raw, 3), lanes, 3)};
#else
  return GatherOffset(kI32, reinterpret_cast<const std::int32_t*>(bytes), offsets);
#endif
}

/// The four pixels round each of some points, and how far across them the points lie.
struct Neighbours {
  Ints top_left;
  Ints top_right;
  Ints bottom_left;
  Ints bottom_right;
  Floats across;
  Floats down;

  [[nodiscard]] HWY_INLINE Floats interpolated() const {
    const Ints along_top = top_right - top_left;
    const Floats top = centred(top_left) + across * to_floats(along_top);
    const Floats drop = to_floats(bottom_left - top_left) +
                        across * to_floats(bottom_right - bottom_left - along_top);
    return top + down * drop + all(128);
  }
};

/// Requires that the pixels round (x, y) from `origin` exist.
HWY_INLINE Neighbours neighbours(const std::uint8_t* origin, std::ptrdiff_t stride, Floats x,
                                 Floats y) {
  // Adding this leaves the nearest integer in the low bits, for less than WebAssembly's conversion
  // costs. A whole coordinate may round down by one, and is then all the way across.
  const Floats magic = all(0x1.8p23F);
  const Floats column = (x - all(0.5F)) + magic;
  const Floats row = (y - all(0.5F)) + magic;
  const Ints offsets =
      (BitCast(kI32, row) - BitCast(kI32, magic)) * Set(kI32, static_cast<std::int32_t>(stride)) +
      (BitCast(kI32, column) - BitCast(kI32, magic));
  const Ints top = gather(origin, offsets);
  const Ints bottom = gather(origin + stride, offsets);
  const Ints byte = Set(kI32, 0xFF);
  return {top & byte,           hn::ShiftRight<8>(top) & byte,
          bottom & byte,        hn::ShiftRight<8>(bottom) & byte,
          x - (column - magic), y - (row - magic)};
}
