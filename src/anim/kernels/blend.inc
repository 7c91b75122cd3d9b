// Mixing poses. Each group of lanes is read from every input before it is written, so the output
// may be an input.

HWY_INLINE Floats load_weights(const WeightBlock* weights, std::size_t block, std::size_t lane) {
  return Load(kF32, weights[block].lanes.data() + lane);
}

/// Negated in the lanes where `q` lies on the far side from `p`.
HWY_INLINE Floats short_way(Floats weight, const Quats& p, const Quats& q) {
  return Xor(weight, And(dot(p, q), SignBit(kF32)));
}

HWY_INLINE Quats plus_scaled(const Quats& sum, const Quats& q, Floats weight) {
  return {sum.x + q.x * weight, sum.y + q.y * weight, sum.z + q.z * weight, sum.w + q.w * weight};
}

HWY_INLINE Triples plus_scaled(const Triples& sum, const Triples& v, Floats weight) {
  return {sum.x + v.x * weight, sum.y + v.y * weight, sum.z + v.z * weight};
}

/// A weighted sum of transforms.
struct Mixture {
  Quats rotation;
  Triples translation;
  Triples scale;
};

HWY_INLINE Mixture weighted(const float* lanes, Floats weight) {
  return {scaled(load_rotations(lanes), weight), scaled(load_triples(lanes, kTranslation), weight),
          scaled(load_triples(lanes, kScale), weight)};
}

HWY_INLINE Mixture plus_weighted(const Mixture& sum, const float* lanes, Floats weight) {
  const Quats q = load_rotations(lanes);
  return {plus_scaled(sum.rotation, q, short_way(weight, sum.rotation, q)),
          plus_scaled(sum.translation, load_triples(lanes, kTranslation), weight),
          plus_scaled(sum.scale, load_triples(lanes, kScale), weight)};
}

HWY_INLINE void mix_two(const float* a, const float* b, Floats weight_a, Floats weight_b,
                        float* out) {
  const Quats p = load_rotations(a);
  const Quats q = load_rotations(b);
  store_rotations(unit(plus_scaled(scaled(p, weight_a), q, short_way(weight_b, p, q))), out);
  HWY_UNROLL(6)
  for (std::size_t i = kTranslation; i < kComponents; ++i) {
    store_component(load_component(a, i) * weight_a + load_component(b, i) * weight_b, out, i);
  }
}

/// `joints` may be null.
void blend(std::span<const PoseBlock> a, const PoseBlock* b, float weight,
           const WeightBlock* joints, PoseBlock* out) noexcept {
  for (std::size_t block = 0; block < a.size(); ++block) {
    for (std::size_t lane = 0; lane < kLanes; lane += kWidth) {
      Floats weight_b = Set(kF32, weight);
      if (joints != nullptr) weight_b = weight_b * load_weights(joints, block, lane);
      mix_two(a[block].values.data() + lane, b[block].values.data() + lane, Set(kF32, 1) - weight_b,
              weight_b, out[block].values.data() + lane);
    }
  }
}

HWY_INLINE Floats weight_of(const BlendLayer& layer, std::size_t block, std::size_t lane) {
  const Floats weight = Set(kF32, layer.weight);
  if (layer.joints == nullptr) return weight;
  return weight * load_weights(Access::blocks(*layer.joints).data(), block, lane);
}

HWY_INLINE const float* lanes_of(const BlendLayer& layer, std::size_t block, std::size_t lane) {
  return Access::blocks(*layer.pose)[block].values.data() + lane;
}

/// Adding nothing would change the sign of a zero, and whether a lane shares its vector with one
/// that needs the rest pose depends on the width. So the other lanes are left untouched.
HWY_INLINE Mixture topped_up(const Mixture& sum, const float* rest, Floats missing) {
  const Mixture more = plus_weighted(sum, rest, missing);
  const auto pick = [needed = missing > Zero(kF32)](Floats yes, Floats no)
                        HWY_ATTR { return IfThenElse(needed, yes, no); };
  const auto pick_three = [&](const Triples& yes, const Triples& no) HWY_ATTR {
    return Triples{pick(yes.x, no.x), pick(yes.y, no.y), pick(yes.z, no.z)};
  };
  return {{pick(more.rotation.x, sum.rotation.x), pick(more.rotation.y, sum.rotation.y),
           pick(more.rotation.z, sum.rotation.z), pick(more.rotation.w, sum.rotation.w)},
          pick_three(more.translation, sum.translation),
          pick_three(more.scale, sum.scale)};
}

/// Requires that the first layer's weight is positive.
void blend_layers(std::span<const BlendLayer> layers, const PoseBlock* rest,
                  std::span<PoseBlock> out) noexcept {
  const Floats least = Set(kF32, kMinBlendWeight);
  for (std::size_t block = 0; block < out.size(); ++block) {
    for (std::size_t lane = 0; lane < kLanes; lane += kWidth) {
      Floats total = weight_of(layers[0], block, lane);
      Mixture sum = weighted(lanes_of(layers[0], block, lane), total);
      for (const BlendLayer& layer : layers.subspan(1)) {
        if (!(layer.weight > 0)) continue;
        const Floats weight = weight_of(layer, block, lane);
        sum = plus_weighted(sum, lanes_of(layer, block, lane), weight);
        total = total + weight;
      }
      if (HWY_UNLIKELY(!AllFalse(kF32, total < least))) {
        sum = topped_up(sum, rest[block].values.data() + lane, least - total);
        total = Max(total, least);
      }
      float* to = out[block].values.data() + lane;
      const Floats share = Set(kF32, 1) / total;
      store_triples(scaled(sum.translation, share), to, kTranslation);
      store_triples(scaled(sum.scale, share), to, kScale);
      store_rotations(unit(sum.rotation), to);
    }
  }
}
