// From local poses to model space, and from there to a skin's palette. Local matrices are made
// eight at a time; products take a column to a vector, since each waits for its parent's.

constexpr hn::FixedTag<float, 4> kColumn;

/// The top three rows of the local matrices of a page's joints, column by column.
struct alignas(32) LocalMatrices {
  std::array<float, 12 * kPageJoints> entries;
};

HWY_INLINE void write_local_matrices(const float* lanes, float* HWY_RESTRICT out) {
  const auto [x, y, z, w] = load_rotations(lanes);
  const Floats x2 = x + x;
  const Floats y2 = y + y;
  const Floats z2 = z + z;
  const Floats one = Set(kF32, 1);
  const std::array<Floats, 9> axes{
      one - (y * y2 + z * z2), x * y2 + w * z2,         x * z2 - w * y2,
      x * y2 - w * z2,         one - (x * x2 + z * z2), y * z2 + w * x2,
      x * z2 + w * y2,         y * z2 - w * x2,         one - (x * x2 + y * y2)};
  HWY_UNROLL(9)
  for (std::size_t i = 0; i < axes.size(); ++i) {
    Store(axes[i] * load_component(lanes, kScale + i / 3), kF32, out + i * kPageJoints);
  }
  HWY_UNROLL(3)
  for (std::size_t i = 0; i < 3; ++i) {
    Store(load_component(lanes, kTranslation + i), kF32, out + (9 + i) * kPageJoints);
  }
}

/// `out` = `left` times the affine matrix whose entries are `kRowStep` and `kColumnStep` apart.
template <std::size_t kRowStep, std::size_t kColumnStep>
HWY_INLINE void multiply_affine(const Mat4& left, const float* right, Mat4& out) {
  const auto x = LoadU(kColumn, left.m.data());
  const auto y = LoadU(kColumn, left.m.data() + 4);
  const auto z = LoadU(kColumn, left.m.data() + 8);
  const auto origin = LoadU(kColumn, left.m.data() + 12);
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < 4; ++i) {
    const float* entries = right + i * kColumnStep;
    auto column = x * Set(kColumn, entries[0]) + y * Set(kColumn, entries[kRowStep]) +
                  z * Set(kColumn, entries[2 * kRowStep]);
    if (i == 3) column = column + origin;
    StoreU(column, kColumn, out.m.data() + 4 * i);
  }
}

void to_model_space(const SkeletonData& skeleton, const PoseBlock* pose, Mat4* model) noexcept {
  static constexpr Mat4 kIdentity;
  const std::span<const ModelStep> steps = skeleton.model_steps;
  for (std::size_t first = 0; first < steps.size(); first += kPageJoints) {
    const std::size_t count = std::min(kPageJoints, steps.size() - first);
    LocalMatrices locals;
    for (std::size_t slot = 0; slot < count; slot += kWidth) {
      write_local_matrices(pose[(first + slot) / kLanes].values.data() + slot % kLanes,
                           locals.entries.data() + slot);
    }
    for (const ModelStep step : steps.subspan(first, count)) {
      multiply_affine<kPageJoints, 3 * kPageJoints>(
          step.parent < 0 ? kIdentity : model[step.parent],
          locals.entries.data() + step.slot_in_page, model[step.joint]);
    }
  }
}

void to_skinning_matrices(std::span<const int> joints, const Mat4* inverse_binds, const Mat4* model,
                          Mat4* palette) noexcept {
  for (std::size_t i = 0; i < joints.size(); ++i) {
    multiply_affine<1, 4>(model[joints[i]], inverse_binds[i].m.data(), palette[i]);
  }
}
