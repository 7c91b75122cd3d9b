// The second stage of sampling: from channel values to the rotations of a block of joints.
// A rotation is origin * (x, y, z, 1 + w) * axes, normalised; no factor needs to be of unit length.

/// Deals a list of 32-bit elements out to the lanes whose bit is set in `mask`; the others get 0.
HWY_INLINE Words expand(const std::uint8_t* list, unsigned mask,
                        [[maybe_unused]] std::size_t lane) {
#if HWY_TARGET == HWY_AVX2
  constexpr hn::Rebind<std::int8_t, decltype(kI32)> kByteForLane;
  const auto ranks = PromoteTo(kI32, LoadU(kByteForLane, kExpandLanes.data() + kLanes * mask));
  // Built directly because IndicesFromVec would assert on the negative ranks, which are masked out.
  const Words dealt = TableLookupLanes(load_words(list), hn::Indices256<std::uint32_t>{ranks.raw});
  return AndNot(BitCast(kU32, BroadcastSignBit(ranks)), dealt);
#else
  const std::size_t skipped = std::popcount(mask & ((1U << lane) - 1));
  const auto shuffle = Load(kU8, kExpandBytes.data() + std::size_t{16} * (mask >> lane & 0xFU));
  return BitCast(kU32, TableLookupBytesOr0(LoadU(kU8, list + 4 * skipped), shuffle));
#endif
}

/// A list of 32-bit elements that is dealt out one mask after another.
struct Dealer {
  const std::uint8_t* list;
  std::size_t lane;

  HWY_INLINE Words next(unsigned mask) {
    const Words dealt = expand(list, mask, lane);
    list += std::size_t{4} * std::popcount(mask);
    return dealt;
  }
};

HWY_INLINE Quats multiply(const Quats& a, const Quats& b) {
  return {(a.w * b.x + a.x * b.w) + (a.y * b.z - a.z * b.y),
          (a.w * b.y + a.y * b.w) + (a.z * b.x - a.x * b.z),
          (a.w * b.z + a.z * b.w) + (a.x * b.y - a.y * b.x),
          (a.w * b.w - a.x * b.x) - (a.y * b.y + a.z * b.z)};
}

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

/// Where the next block's words and channel values start.
struct RotationCursor {
  const std::uint8_t* words;
  const std::uint8_t* channels;
};

HWY_INLINE RotationCursor write_rotations(BlockMasks masks, RotationCursor at, const float* rest,
                                          float* HWY_RESTRICT out) {
  RotationCursor end = at;
  for (std::size_t lane = 0; lane < kLanes; lane += kWidth) {
    Dealer words{at.words, lane};
    Dealer channels{at.channels, lane};
    const Words xy = words.next(masks.origin);
    const Words zw = words.next(masks.origin);
    const Quats axes = unpack_axes(words.next(masks.axes));
    const Quats turn{BitCast(kF32, channels.next(masks.x)), BitCast(kF32, channels.next(masks.y)),
                     BitCast(kF32, channels.next(masks.z)),
                     BitCast(kF32, channels.next(masks.w)) + Set(kF32, 1)};
    end = {words.list, channels.list};

    const Quats product = multiply(multiply(unpack_origins(xy, zw), turn), axes);
    // Origins are near 2^31 long, so adding 1 changes nothing but a division by zero.
    const Quats q = scaled(product, inverse_root(dot(product, product) + Set(kF32, 1)));
    const auto at_rest = RebindMask(kF32, Or(xy, zw) == Zero(kU32));
    const Quats r = load_rotations(rest + lane);
    store_rotations({IfThenElse(at_rest, r.x, q.x), IfThenElse(at_rest, r.y, q.y),
                     IfThenElse(at_rest, r.z, q.z), IfThenElse(at_rest, r.w, q.w)},
                    out + lane);
  }
  return end;
}
