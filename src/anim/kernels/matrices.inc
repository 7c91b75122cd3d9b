// From local poses to model space, and from there to a skin's palette. Local matrices are made
// eight at a time; products take a column to a quad, since each waits for its parent's.

/// The top three rows of the local matrices of a page's joints, as row_in_page() places them.
struct alignas(32) LocalRows {
  static constexpr std::size_t kStep = 4 * kPageJoints;
  std::array<float, 3 * kStep> entries;
};

/// Turns a row, which has a joint in each lane, into a quad for each joint.
HWY_INLINE void store_rows(const Square& row, float* HWY_RESTRICT out) {
  const Square joints = transposed(row);
  Store(joints.x, kF32, out);
  Store(joints.y, kF32, out + kLanes);
  Store(joints.z, kF32, out + 2 * kLanes);
  Store(joints.w, kF32, out + 3 * kLanes);
}

HWY_INLINE std::array<Square, 3> local_rows(const float* lanes) {
  const auto [x, y, z, w] = load_rotations(lanes);
  const Floats x2 = x + x;
  const Floats y2 = y + y;
  const Floats z2 = z + z;
  const Floats one = Set(kF32, 1);
  const Triples s = load_triples(lanes, kScale);
  const Triples t = load_triples(lanes, kTranslation);
  return {
      {{(one - (y * y2 + z * z2)) * s.x, (x * y2 - w * z2) * s.y, (x * z2 + w * y2) * s.z, t.x},
       {(x * y2 + w * z2) * s.x, (one - (x * x2 + z * z2)) * s.y, (y * z2 - w * x2) * s.z, t.y},
       {(x * z2 - w * y2) * s.x, (y * z2 + w * x2) * s.y, (one - (x * x2 + y * y2)) * s.z, t.z}}};
}

HWY_INLINE void write_local_rows(const float* lanes, float* HWY_RESTRICT out) {
  const std::array<Square, 3> rows = local_rows(lanes);
  store_rows(rows[0], out);
  store_rows(rows[1], out + LocalRows::kStep);
  store_rows(rows[2], out + 2 * LocalRows::kStep);
}

/// A matrix in as few vectors as hold it.
using Columns = std::array<Floats, 4 / kQuads>;

/// Calls `part` with each vector's index as a compile-time constant.
template <class Part>
HWY_INLINE Columns columns_from(const Part& part) {
#if HWY_TARGET == HWY_AVX2
  return {part(kIndex<0>), part(kIndex<1>)};
#else
  return {part(kIndex<0>), part(kIndex<1>), part(kIndex<2>), part(kIndex<3>)};
#endif
}

/// What the last of a product's vectors gains: the origin, in its last quad.
HWY_INLINE Floats origin_of(const Mat4& matrix) {
#if HWY_TARGET == HWY_AVX2
  // Adding -0 changes nothing, not even the sign of a zero.
  return ConcatUpperLower(kF32, in_every_quad(&matrix.m[12]), SignBit(kF32));
#else
  return in_every_quad(&matrix.m[12]);
#endif
}

/// `left` times an affine matrix. `right(i)` gives that matrix's three rows, each filling the quads
/// of vector i with the entries of their columns; i is a compile-time constant.
template <class Right>
HWY_INLINE Columns multiply_affine(const Mat4& left, const Right& right) {
  const Floats x = in_every_quad(left.m.data());
  const Floats y = in_every_quad(&left.m[4]);
  const Floats z = in_every_quad(&left.m[8]);
  Columns product = columns_from([&](auto index) HWY_ATTR {
    const Triples by = right(index);
    return x * by.x + y * by.y + z * by.z;
  });
  product.back() = product.back() + origin_of(left);
  return product;
}

HWY_INLINE void store_matrix(const Columns& columns, Mat4& out) {
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < columns.size(); ++i) StoreU(columns[i], kF32, &out.m[i * kWidth]);
}

HWY_INLINE void store_matrix(const Columns& columns, Mat3x4& out) {
#if HWY_TARGET == HWY_AVX2
  alignas(32) static constexpr std::array<std::int32_t, 8> kOrder{0, 4, 1, 5, 2, 6, 3, 7};
  const auto order = SetTableIndices(kF32, kOrder.data());
  const Floats top = TableLookupLanes(InterleaveLower(kF32, columns[0], columns[1]), order);
  const Floats bottom = TableLookupLanes(InterleaveUpper(kF32, columns[0], columns[1]), order);
  StoreU(top, kF32, out.m.data());
  StoreU(LowerHalf(kQuad, bottom), kQuad, &out.m[8]);
#else
  const Square rows = transposed({columns[0], columns[1], columns[2], columns[3]});
  StoreU(rows.x, kF32, out.m.data());
  StoreU(rows.y, kF32, &out.m[4]);
  StoreU(rows.z, kF32, &out.m[8]);
#endif
}

HWY_INLINE const Mat4& matrix_or_identity(const Mat4* model, int joint) {
  static constexpr Mat4 kIdentity;
  return joint < 0 ? kIdentity : model[joint];
}

HWY_INLINE Columns times_local(const Mat4& parent, const float* rows) {
  const Triples row{in_every_quad(rows), in_every_quad(rows + LocalRows::kStep),
                    in_every_quad(rows + 2 * LocalRows::kStep)};
  return multiply_affine(parent, [&](auto index) HWY_ATTR {
    constexpr int kColumn = decltype(index)::value * kQuads;
    return Triples{spread_from<kColumn>(row.x), spread_from<kColumn>(row.y),
                   spread_from<kColumn>(row.z)};
  });
}

void to_model_space(const SkeletonData& skeleton, const PoseBlock* pose, Mat4* model) noexcept {
  const std::span<const ModelStep> steps = skeleton.model_steps;
  for (std::size_t first = 0; first < steps.size(); first += kPageJoints) {
    const std::size_t count = std::min(kPageJoints, steps.size() - first);
    LocalRows locals;
    for (std::size_t slot = 0; slot < count; slot += kWidth) {
      write_local_rows(pose[(first + slot) / kLanes].values.data() + slot % kLanes,
                       locals.entries.data() + row_in_page(slot));
    }
    for (const ModelStep& step : steps.subspan(first, count)) {
      const Mat4& parent = matrix_or_identity(model, step.parent);
      store_matrix(times_local(parent, locals.entries.data() + step.row), model[step.joint]);
    }
  }
}

template <class Matrix>
void to_palette(std::span<const int> joints, const Mat4* inverse_binds, const Mat4* model,
                Matrix* palette) noexcept {
  for (std::size_t i = 0; i < joints.size(); ++i) {
    const auto bind = [&](auto index) HWY_ATTR {
      const Floats columns = LoadU(kF32, &inverse_binds[i].m[index * kWidth]);
      return Triples{hn::Broadcast<0>(columns), hn::Broadcast<1>(columns),
                     hn::Broadcast<2>(columns)};
    };
    store_matrix(multiply_affine(matrix_or_identity(model, joints[i]), bind), palette[i]);
  }
}
