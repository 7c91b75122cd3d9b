// The second stage of sampling: from channel values to the rotations of a block of joints.
// A rotation is origin * (x, y, z, 1 + w) * axes, normalised; no factor needs to be of unit length.

/// Deals a list of 32-bit elements out to the lanes whose bit is set in `mask`; the others get 0.
HWY_INLINE Words expand(const std::uint8_t* list, std::size_t mask,
                        [[maybe_unused]] std::size_t lane) {
#if HWY_TARGET == HWY_AVX2
  constexpr hn::Rebind<std::int8_t, decltype(kI32)> kByteForLane;
  const auto ranks = PromoteTo(kI32, LoadU(kByteForLane, kExpandLanes.data() + kLanes * mask));
  // The permutation reads a rank's low three bits, and `sign` clears the lanes whose rank is 0.
  // Highway has no such operation, and its nearest takes two.
  const __m256i dealt = _mm256_permutevar8x32_epi32(load_words(list).raw, ranks.raw);
  return Words{_mm256_sign_epi32(dealt, ranks.raw)};
#else
  const std::size_t skipped = std::popcount(mask & ((1U << lane) - 1));
  const auto shuffle = Load(kU8, kExpandBytes.data() + 16 * (mask >> lane & 0xFU));
  return look_up(LoadU(kU8, list + 4 * skipped), shuffle);
#endif
}

/// Where the next block's words and channel values start.
struct RotationCursor {
  const std::uint8_t* words;
  const std::uint8_t* channels;
};

/// Where the list after one with an element for each bit of `mask` starts.
HWY_INLINE const std::uint8_t* after(const std::uint8_t* list, std::size_t mask) {
  return list + std::size_t{4} * std::popcount(mask);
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

/// Rotations that are written but not yet of unit length. Normalising them in a loop of their own
/// lets the roots overlap, where otherwise each would hold up the next block.
class Unnormalized {
 public:
  HWY_INLINE void add(const Quats& q, float* lanes) {
    // Origins are near 2^31 long, so the 1 counts only in lanes at rest, which it leaves unscaled.
    Store(dot(q, q) + Set(kF32, 1), kF32, squares_.data() + kWidth * count_);
    places_[count_++] = lanes;
  }

  HWY_INLINE void normalize() const {
    for (std::size_t i = 0; i < count_; ++i) {
      const Floats factor = inverse_root(Load(kF32, squares_.data() + kWidth * i));
      store_rotations(scaled(load_rotations(places_[i]), factor), places_[i]);
    }
  }

 private:
  alignas(32) std::array<float, kPageJoints> squares_;
  std::array<float*, kPageJoints / kWidth> places_;
  std::size_t count_ = 0;
};

// Not lambdas: a build for size would call those, and spill every vector around the call.

/// Whether any of a vector's lanes, from `lane` on, has its bit set.
HWY_INLINE bool any_lane(unsigned mask, std::size_t lane) {
  return (mask >> lane & ((1U << kWidth) - 1)) != 0;
}

HWY_INLINE Floats expand_floats(const std::uint8_t* list, std::size_t mask, std::size_t lane) {
  return BitCast(kF32, expand(list, mask, lane));
}

HWY_INLINE RotationCursor write_rotations(BlockMasks masks, RotationCursor at, const float* rest,
                                          float* out, Unnormalized& pending) {
  const std::uint8_t* origins_zw = after(at.words, masks.origin);
  const std::uint8_t* axes = after(origins_zw, masks.origin);
  const std::uint8_t* y = after(at.channels, masks.x);
  const std::uint8_t* z = after(y, masks.y);
  const std::uint8_t* w = after(z, masks.z);

  HWY_UNROLL(2)
  for (std::size_t lane = 0; lane < kLanes; lane += kWidth) {
    if (!any_lane(masks.origin, lane)) {
      store_rotations(load_rotations(rest + lane), out + lane);
      continue;
    }
    const Words xy = expand(at.words, masks.origin, lane);
    const Words zw = expand(origins_zw, masks.origin, lane);
    Quats q = unpack_origins(xy, zw);
    // Skipping a product can change the sign of a zero, so whole blocks do it, on every target.
    if (w != at.channels || masks.w != 0) {
      Quats turn{expand_floats(at.channels, masks.x, lane), expand_floats(y, masks.y, lane),
                 expand_floats(z, masks.z, lane), Set(kF32, 1)};
      q = any_lane(masks.w, lane)
              ? multiply(q, {turn.x, turn.y, turn.z, expand_floats(w, masks.w, lane) + turn.w})
              : multiply(q, turn);
    }
    if (masks.axes != 0) q = multiply(q, unpack_axes(expand(axes, masks.axes, lane)));
    pending.add(q, out + lane);

    const auto at_rest = RebindMask(kF32, Or(xy, zw) == Zero(kU32));
    const Quats r = load_rotations(rest + lane);
    store_rotations({IfThenElse(at_rest, r.x, q.x), IfThenElse(at_rest, r.y, q.y),
                     IfThenElse(at_rest, r.z, q.z), IfThenElse(at_rest, r.w, q.w)},
                    out + lane);
  }
  return {after(axes, masks.axes), after(w, masks.w)};
}
