// What the decoders of all codecs do with vectors.

/// Each lane's two signed halves times those of `weights`, added up.
template <class Pairs>
HWY_INLINE Words multiply_add(Pairs pairs, Words weights) {
  auto odd = Zero(kI32);
  const auto even =
      ReorderWidenMulAccumulate(kI32, BitCast(kI16, pairs), BitCast(kI16, weights), odd, odd);
  return BitCast(kU32, RearrangeToOddPlusEven(even, odd));
}

/// Where the list after one with a 32-bit element for each bit of `mask` starts.
HWY_INLINE const std::uint8_t* after(const std::uint8_t* list, std::size_t mask) {
  return list + std::size_t{4} * std::popcount(mask);
}

#if HWY_TARGET == HWY_AVX2
HWY_INLINE __m256i ranks_in(std::size_t mask) {
  constexpr hn::Rebind<std::int8_t, decltype(kI32)> kByteForLane;
  return PromoteTo(kI32, LoadU(kByteForLane, kExpandLanes.data() + kLanes * mask)).raw;
}
#endif

#if HWY_TARGET != HWY_AVX3
/// Deals a list of 32-bit elements out to the lanes whose bit is set in `mask`, which has eight;
/// the others get 0. The vector starts at `lane`.
HWY_INLINE Words expand(const std::uint8_t* list, std::size_t mask,
                        [[maybe_unused]] std::size_t lane) {
#if HWY_TARGET == HWY_AVX2
  // The permutation reads a rank's low three bits, and `sign` clears the lanes whose rank is 0.
  // Highway has no such operation, and its nearest takes two.
  const __m256i dealt = _mm256_permutevar8x32_epi32(load_words(list).raw, ranks_in(mask));
  return Words{_mm256_sign_epi32(dealt, ranks_in(mask))};
#else
  const std::size_t skipped = std::popcount(mask & ((1U << lane) - 1));
  const auto shuffle = Load(kU8, kExpandBytes.data() + 16 * (mask >> lane & 0xFU));
  return look_up(LoadU(kU8, list + 4 * skipped), shuffle);
#endif
}
#endif

/// Each number times 2^16.
HWY_INLINE Quats unpack_origins(Words xy, Words zw) {
  const Words high = words_of(0xFFFF0000);
  return {to_floats(ShiftLeft<16>(xy)), to_floats(And(xy, high)), to_floats(ShiftLeft<16>(zw)),
          to_floats(And(zw, high))};
}

HWY_INLINE Quats unpack_axes(Words axes) {
  const Words mask = words_of(kAxisMask);
  const Floats factor = Set(kF32, kAxisFactor);
  return {to_floats(And(axes, mask)) * factor,
          to_floats(And(ShiftLeft<kAxisBits>(axes), mask)) * factor,
          to_floats(ShiftLeft<2 * kAxisBits>(axes)) * factor, Set(kF32, 1)};
}

HWY_INLINE void copy_translations_and_scales(const PoseBlock& from, PoseBlock& to) {
  HWY_UNROLL(12)
  for (std::size_t i = kTranslation * kLanes; i < kBlockValues; i += kWidth) {
    Store(Load(kF32, from.values.data() + i), kF32, to.values.data() + i);
  }
}
