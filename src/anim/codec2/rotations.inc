// The second stage of sampling: from channel values to rotations. Only the joints that store one
// take part, packed side by side, and they are dealt out to the pose's blocks at the end.
//
// A row's three channels V are the quaternion (V, 1/4 - |V|²), of length 1/4 + |V|². The rotation
// is origin * slerp(one row's, the next's) * axes, normalised, so no factor needs unit length and
// nothing before the last step divides.

/// The weights of slerp, up to a common factor, as linear forms in the product of two quaternions'
/// lengths and their dot product. They come from the Padé approximant of tan(d x) in tan(x), which
/// is exact at both ends and half-way. The compressor counts what it misses in between: 10^-7
/// radians for rows 40 degrees apart, and 3 10^-5 for a right angle.
struct Slerp {
  Floats from_by_length;
  Floats from_by_dot;
  Floats to_by_length;
  Floats to_by_dot;

  HWY_INLINE explicit Slerp(float t) {
    const float u = 1 - t;
    const float v = t * u;
    const float from = v * (u + 2.5F);
    const float to = v * (t + 2.5F);
    from_by_length = Set(kF32, u * 4.5F + from);
    from_by_dot = Set(kF32, u * 3 - from);
    to_by_length = Set(kF32, t * 4.5F + to);
    to_by_dot = Set(kF32, t * 3 - to);
  }
};

HWY_INLINE Floats squared_length(const Triples& v) { return (v.x * v.x + v.y * v.y) + v.z * v.z; }

HWY_INLINE Quats slerp_turns(const Slerp& slerp, const Triples& from, const Triples& to) {
  const Floats quarter = Set(kF32, 0.25F);
  const Floats from2 = squared_length(from);
  const Floats to2 = squared_length(to);
  const Quats p{from.x, from.y, from.z, quarter - from2};
  const Quats q{to.x, to.y, to.z, quarter - to2};
  const Floats p_length = from2 + quarter;
  const Floats q_length = to2 + quarter;
  const Floats lengths = p_length * q_length;

  // The short way round.
  const Floats signed_dot = dot(p, q);
  const Floats sign = And(signed_dot, SignBit(kF32));
  const Floats near = Xor(signed_dot, sign);
  const Floats a = (slerp.from_by_length * lengths + slerp.from_by_dot * near) * q_length;
  const Floats b = (slerp.to_by_length * lengths + slerp.to_by_dot * near) * Xor(p_length, sign);
  return {p.x * a + q.x * b, p.y * a + q.y * b, p.z * a + q.z * b, p.w * a + q.w * b};
}

/// Rotations side by side, with room for a vector past the last.
struct alignas(64) PackedRotations {
  static constexpr std::size_t kStride = kPageJoints + 16;
  std::array<float, 4 * kStride> values;

  [[nodiscard]] HWY_INLINE Quats load(std::size_t i) const {
    const float* x = values.data() + i;
    return {Load(kF32, x), Load(kF32, x + kStride), Load(kF32, x + 2 * kStride),
            Load(kF32, x + 3 * kStride)};
  }

  HWY_INLINE void store(const Quats& q, std::size_t i) {
    float* x = values.data() + i;
    Store(q.x, kF32, x);
    Store(q.y, kF32, x + kStride);
    Store(q.z, kF32, x + 2 * kStride);
    Store(q.w, kF32, x + 3 * kStride);
  }
};

/// The addend keeps a zero from becoming NaN, and vanishes beside any other square.
HWY_INLINE Floats squared_length(const Quats& q) { return dot(q, q) + Set(kF32, 0x1p-120F); }

/// The origins of a list that has `count`, from its entry `i` on.
HWY_INLINE Quats load_origins(const std::uint8_t* words, std::size_t count, std::size_t i) {
  return unpack_origins(load_words(words + 4 * i), load_words(words + 4 * (count + i)));
}

/// Where the masks, channels and axes of the next group of eight moving joints start.
struct GroupCursor {
  const std::uint8_t* masks;
  const std::uint8_t* channels;
  const std::uint8_t* axes;
};

#if HWY_TARGET == HWY_AVX3
/// The channels and axes of a vector of moving joints, which takes two groups.
class Gatherer {
 public:
  /// Moves the cursor past them. The second group may lie past the last, and has then no lanes.
  HWY_INLINE Gatherer(GroupCursor& at, std::size_t joints_left)
      : low_(load<GroupMasks>(at.masks)),
        high_(joints_left > kLanes ? load<GroupMasks>(at.masks + 4) : GroupMasks{}),
        channels_(at.channels),
        axes_(at.axes) {
    at = {at.masks + 8, at.channels + 4 * (low_.channel_count() + high_.channel_count()),
          after(at.axes, axes_mask())};
  }

  [[nodiscard]] HWY_INLINE Triples channels(std::size_t offset, std::size_t /*lane*/) const {
    const std::uint8_t* low = channels_ + offset;
    const std::uint8_t* high = low + 4 * low_.channel_count();
    // Braces evaluate in order.
    return {deal(low, low_.x, high, high_.x), deal(low, low_.y, high, high_.y),
            deal(low, low_.z, high, high_.z)};
  }

  [[nodiscard]] HWY_INLINE Words axes(std::size_t /*lane*/) const {
    return {_mm512_maskz_expand_epi32(axes_mask(), load_words(axes_).raw)};
  }

 private:
  [[nodiscard]] HWY_INLINE __mmask16 axes_mask() const {
    return static_cast<__mmask16>(low_.axes | high_.axes << 8U);
  }

  static HWY_INLINE Floats deal(const std::uint8_t*& low, unsigned low_mask,
                                const std::uint8_t*& high, unsigned high_mask) {
    const __m512i first =
        _mm512_maskz_expand_epi32(static_cast<__mmask16>(low_mask), load_words(low).raw);
    const Words both{_mm512_mask_expand_epi32(first, static_cast<__mmask16>(high_mask << 8U),
                                              load_words(high).raw)};
    low = after(low, low_mask);
    high = after(high, high_mask);
    return BitCast(kF32, both);
  }

  GroupMasks low_;
  GroupMasks high_;
  const std::uint8_t* channels_;
  const std::uint8_t* axes_;
};
#else
/// The channels and axes of a group of moving joints, for the vector that starts at any `lane`.
class Gatherer {
 public:
  /// Moves the cursor past them.
  HWY_INLINE Gatherer(GroupCursor& at, std::size_t /*joints_left*/)
      : masks_{at.masks[0], at.masks[1], at.masks[2], at.masks[3]},
        x_(at.channels),
        y_(after(x_, masks_[0])),
        z_(after(y_, masks_[1])),
        axes_(at.axes) {
    at = {at.masks + 4, after(z_, masks_[2]), after(axes_, masks_[3])};
  }

  [[nodiscard]] HWY_INLINE Triples channels(std::size_t offset, std::size_t lane) const {
    return {BitCast(kF32, expand(x_ + offset, masks_[0], lane)),
            BitCast(kF32, expand(y_ + offset, masks_[1], lane)),
            BitCast(kF32, expand(z_ + offset, masks_[2], lane))};
  }

  [[nodiscard]] HWY_INLINE Words axes(std::size_t lane) const {
    return expand(axes_, masks_[3], lane);
  }

 private:
  std::array<std::size_t, 4> masks_;
  const std::uint8_t* x_;
  const std::uint8_t* y_;
  const std::uint8_t* z_;
  const std::uint8_t* axes_;
};
#endif

constexpr std::size_t kGroupStep = std::max(kWidth, kLanes);

HWY_INLINE void slerp_groups(GroupCursor at, std::size_t count, float weight,
                             PackedRotations& out) {
  const Slerp slerp(weight);
  for (std::size_t i = 0; i < count; i += kGroupStep) {
    const Gatherer group(at, count - i);
    HWY_UNROLL(2)
    for (std::size_t lane = 0; lane < kGroupStep; lane += kWidth) {
      const Triples from = group.channels(0, lane);
      const Triples to = group.channels(RowValues::kStride * sizeof(float), lane);
      out.store(slerp_turns(slerp, from, to), i + lane);
    }
  }
}

/// Decodes the moving joints of a range that starts with a group. Each pass is a short chain, so
/// that a processor overlaps its vectors.
HWY_INLINE void decode_moving(const Page& page, Range joints, GroupCursor at, float weight,
                              PackedRotations& out) {
  const std::size_t count = joints.size();
  slerp_groups(at, count, weight, out);

  const std::uint8_t* const words = page.words + 4 * joints.first;
  const std::size_t all = page.moving_count;
  alignas(64) std::array<float, kPageJoints> squares;
  for (std::size_t i = 0; i < count; i += kGroupStep) {
    const Gatherer group(at, count - i);
    HWY_UNROLL(2)
    for (std::size_t lane = 0; lane < kGroupStep; lane += kWidth) {
      const Quats q = multiply(multiply(load_origins(words, all, i + lane), out.load(i + lane)),
                               unpack_axes(group.axes(lane)));
      out.store(q, i + lane);
      Store(squared_length(q), kF32, squares.data() + i + lane);
    }
  }
  for (std::size_t i = 0; i < count; i += kWidth) {
    out.store(scaled(out.load(i), inverse_root(Load(kF32, squares.data() + i))), i);
  }
}

HWY_INLINE void decode_still(const Page& page, Range joints, PackedRotations& out) {
  const std::uint8_t* words = page.words + std::size_t{8} * page.moving_count;
  for (std::size_t i = 0; i < joints.size(); i += kWidth) {
    const Quats q = load_origins(words, page.still_count, joints.first + i);
    out.store(scaled(q, inverse_root(squared_length(q))), i);
  }
}

#if HWY_TARGET == HWY_AVX3
/// A pose's blocks are eight wide on every target.
constexpr hn::FixedTag<float, kLanes> kBlockF32;
#else
constexpr auto kBlockF32 = kF32;
#endif
using BlockFloats = hn::Vec<decltype(kBlockF32)>;
using BlockQuats = std::array<BlockFloats, 4>;

/// Puts the next of the `packed` rotations into the lanes of `mask`. The vectors start at `lane`.
HWY_INLINE void deal_rotations(const float* packed, std::size_t mask,
                               [[maybe_unused]] std::size_t lane, BlockQuats& q) {
#if HWY_TARGET == HWY_AVX2
  const __m256i ranks = ranks_in(mask);
  const __m256 is_other = _mm256_castsi256_ps(_mm256_cmpeq_epi32(ranks, _mm256_setzero_si256()));
#elif HWY_TARGET != HWY_AVX3
  const auto is_other =
      Load(kU8, kExpandBytes.data() + 16 * (mask >> lane & 0xFU)) == Set(kU8, 0x80);
#endif
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < 4; ++i) {
    const float* list = packed + i * PackedRotations::kStride;
#if HWY_TARGET == HWY_AVX3
    q[i].raw = _mm256_mask_expand_ps(q[i].raw, static_cast<__mmask8>(mask), _mm256_loadu_ps(list));
#elif HWY_TARGET == HWY_AVX2
    q[i].raw = _mm256_blendv_ps(_mm256_permutevar8x32_ps(_mm256_loadu_ps(list), ranks), q[i].raw,
                                is_other);
#else
    const Words dealt = expand(reinterpret_cast<const std::uint8_t*>(list), mask, lane);
    q[i] = BitCast(kF32, Or(dealt, BitCast(kU32, IfThenElseZero(is_other, BitCast(kU8, q[i])))));
#endif
  }
}

HWY_INLINE void write_block_rotations(BlockMasks masks, const float* moving, const float* still,
                                      const PoseBlock& defaults, PoseBlock& out) {
  HWY_UNROLL(2)
  for (std::size_t lane = 0; lane < kLanes; lane += kWidth) {
    const float* rest = defaults.values.data() + lane;
    BlockQuats q{Load(kBlockF32, rest), Load(kBlockF32, rest + kLanes),
                 Load(kBlockF32, rest + 2 * kLanes), Load(kBlockF32, rest + 3 * kLanes)};
    deal_rotations(moving, masks.moving, lane, q);
    if (masks.still != 0) deal_rotations(still, masks.still, lane, q);
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < 4; ++i)
      Store(q[i], kBlockF32, out.values.data() + i * kLanes + lane);
  }
}
