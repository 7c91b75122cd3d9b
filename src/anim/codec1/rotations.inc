// The second stage of sampling: from channel values to the rotations of a block of joints.
// A rotation is origin * (x, y, z, 1 + w) * axes, normalised; no factor needs to be of unit length.

/// Where the next block's words and channel values start.
struct RotationCursor {
  const std::uint8_t* words;
  const std::uint8_t* channels;
};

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

/// Writes the blocks' rotations, and the rest pose's translations and scales.
/// `rest` and `out` start at the first of the blocks.
HWY_INLINE void write_blocks(const Page& page, Range blocks, const std::uint8_t* words,
                             const float* channels, const PoseBlock* rest, PoseBlock* out) {
  RotationCursor at{words, reinterpret_cast<const std::uint8_t*>(channels)};
  Unnormalized pending;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    at = write_rotations(Unaligned<BlockMasks>{page.masks}[blocks.first + i], at,
                         rest[i].values.data(), out[i].values.data(), pending);
    copy_translations_and_scales(rest[i], out[i]);
  }
  pending.normalize();
}
