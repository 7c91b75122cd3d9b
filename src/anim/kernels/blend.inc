// Mixing two poses.

void blend(std::span<const PoseBlock> a, const PoseBlock* b, float weight,
           PoseBlock* out) noexcept {
  const Floats weight_a = Set(kF32, 1 - weight);
  const Floats weight_b = Set(kF32, weight);
  for (std::size_t block = 0; block < a.size(); ++block) {
    for (std::size_t lane = 0; lane < kLanes; lane += kWidth) {
      const float* from_a = a[block].values.data() + lane;
      const float* from_b = b[block].values.data() + lane;
      float* to = out[block].values.data() + lane;

      const Quats p = load_rotations(from_a);
      const Quats q = load_rotations(from_b);
      const Floats short_way = Xor(weight_b, And(dot(p, q), SignBit(kF32)));
      const Quats sum{p.x * weight_a + q.x * short_way, p.y * weight_a + q.y * short_way,
                      p.z * weight_a + q.z * short_way, p.w * weight_a + q.w * short_way};
      store_rotations(scaled(sum, inverse_root(dot(sum, sum))), to);

      HWY_UNROLL(6)
      for (std::size_t i = kTranslation; i < kComponents; ++i) {
        store_component(load_component(from_a, i) * weight_a + load_component(from_b, i) * weight_b,
                        to, i);
      }
    }
  }
}
