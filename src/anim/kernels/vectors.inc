// The vector types of the kernels. Data comes in groups of eight lanes on every target; a narrower
// one takes a group in several parts and a wider one several groups, so no result depends on the
// width.

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kWidth = HWY_TARGET == HWY_AVX3 ? 16 : HWY_TARGET == HWY_AVX2 ? 8 : 4;

constexpr hn::FixedTag<float, kWidth> kF32;
constexpr hn::FixedTag<std::int32_t, kWidth> kI32;
constexpr hn::FixedTag<std::uint32_t, kWidth> kU32;
constexpr hn::FixedTag<std::uint64_t, kWidth / 2> kU64;
constexpr hn::FixedTag<std::int16_t, kWidth * 2> kI16;
constexpr hn::FixedTag<std::uint8_t, kWidth * 4> kU8;

using Floats = hn::Vec<decltype(kF32)>;
using Words = hn::Vec<decltype(kU32)>;

HWY_INLINE Words words_of(std::uint32_t word) { return Set(kU32, word); }

/// Reads each word as a signed integer.
HWY_INLINE Floats to_floats(Words words) { return ConvertTo(kF32, BitCast(kI32, words)); }

HWY_INLINE Words load_words(const std::uint8_t* bytes) { return BitCast(kU32, LoadU(kU8, bytes)); }

/// The bytes of `table`, which has sixteen, that `indices` name; an index of 0x80 gives 0.
template <class Table, class Indices>
HWY_INLINE Words look_up(Table table, Indices indices) {
#if HWY_TARGET == HWY_WASM
  // Highway 1.0.3 looks up one byte at a time here.
  return Words{wasm_i8x16_swizzle(table.raw, indices.raw)};
#else
  return BitCast(kU32, TableLookupBytesOr0(BitCast(kU8, table), BitCast(kU8, indices)));
#endif
}

struct Quats {
  Floats x;
  Floats y;
  Floats z;
  Floats w;
};

HWY_INLINE Floats dot(const Quats& a, const Quats& b) {
  return (a.x * b.x + a.y * b.y) + (a.z * b.z + a.w * b.w);
}

HWY_INLINE Quats scaled(const Quats& q, Floats factor) {
  return {q.x * factor, q.y * factor, q.z * factor, q.w * factor};
}

HWY_INLINE Quats multiply(const Quats& a, const Quats& b) {
  return {(a.w * b.x + a.x * b.w) + (a.y * b.z - a.z * b.y),
          (a.w * b.y + a.y * b.w) + (a.z * b.x - a.x * b.z),
          (a.w * b.z + a.z * b.w) + (a.x * b.y - a.y * b.x),
          (a.w * b.w - a.x * b.x) - (a.y * b.y + a.z * b.z)};
}

/// Divide instead of using the estimate of a reciprocal root: estimates differ between CPUs.
HWY_INLINE Floats inverse_root(Floats squares) { return Set(kF32, 1) / Sqrt(squares); }

HWY_INLINE Quats unit(const Quats& q) { return scaled(q, inverse_root(dot(q, q))); }

struct Triples {
  Floats x;
  Floats y;
  Floats z;
};

HWY_INLINE Triples scaled(const Triples& v, Floats factor) {
  return {v.x * factor, v.y * factor, v.z * factor};
}

// `lanes` points at some lane of a block's first component.
HWY_INLINE Floats load_component(const float* lanes, std::size_t component) {
  return Load(kF32, lanes + component * kLanes);
}

HWY_INLINE void store_component(Floats values, float* lanes, std::size_t component) {
  Store(values, kF32, lanes + component * kLanes);
}

HWY_INLINE Quats load_rotations(const float* lanes) {
  return {load_component(lanes, kRotation), load_component(lanes, kRotation + 1),
          load_component(lanes, kRotation + 2), load_component(lanes, kRotation + 3)};
}

HWY_INLINE void store_rotations(const Quats& q, float* lanes) {
  store_component(q.x, lanes, kRotation);
  store_component(q.y, lanes, kRotation + 1);
  store_component(q.z, lanes, kRotation + 2);
  store_component(q.w, lanes, kRotation + 3);
}

HWY_INLINE Triples load_triples(const float* lanes, std::size_t first) {
  return {load_component(lanes, first), load_component(lanes, first + 1),
          load_component(lanes, first + 2)};
}

HWY_INLINE void store_triples(const Triples& v, float* lanes, std::size_t first) {
  store_component(v.x, lanes, first);
  store_component(v.y, lanes, first + 1);
  store_component(v.z, lanes, first + 2);
}
