// From local poses to palettes with a character in each lane, so that no product needs a shuffle or
// waits for another. The arithmetic is that of matrices.inc, operation for operation.

/// The columns of an affine matrix in each lane.
using AffineLanes = std::array<Triples, 4>;

HWY_INLINE AffineLanes load_affine(const MatrixLanes& matrix) {
  const float* lanes = matrix.entries.data();
  return {load_triples(lanes, 0), load_triples(lanes, 3), load_triples(lanes, 6),
          load_triples(lanes, 9)};
}

HWY_INLINE Floats row_times(const Floats& x, const Floats& y, const Floats& z,
                            const Triples& column) {
  return x * column.x + y * column.y + z * column.z;
}

HWY_INLINE Triples linear_times(const AffineLanes& a, const Triples& column) {
  return {row_times(a[0].x, a[1].x, a[2].x, column), row_times(a[0].y, a[1].y, a[2].y, column),
          row_times(a[0].z, a[1].z, a[2].z, column)};
}

/// Four joints of each character, each joint laid out as a block whose lanes are the characters.
HWY_INLINE void gather_joints(const PoseBlock* const* poses, std::size_t first,
                              std::array<PoseBlock, 4>& out) {
  std::array<const float*, kWidth> from;
  for (std::size_t i = 0; i < kWidth; ++i)
    from[i] = poses[i][first / kLanes].values.data() + first % kLanes;
  HWY_UNROLL(2)
  for (std::size_t component = 0; component < kComponents; ++component) {
    const auto of = [&](std::size_t character) HWY_ATTR {
      return join_quads(Load(kQuad, from[character] + component * kLanes),
                        Load(kQuad, from[character + kWidth - 4] + component * kLanes));
    };
    const Square joints = transposed({of(0), of(1), of(2), of(3)});
    store_component(joints.x, out[0].values.data(), component);
    store_component(joints.y, out[1].values.data(), component);
    store_component(joints.z, out[2].values.data(), component);
    store_component(joints.w, out[3].values.data(), component);
  }
}

/// `own` may be `parent`.
HWY_INLINE void hang_from(const MatrixLanes& parent, const float* local, MatrixLanes& own) {
  const std::array<Square, 3> rows = local_rows(local);
  const AffineLanes above = load_affine(parent);
  const Triples x = linear_times(above, {rows[0].x, rows[1].x, rows[2].x});
  const Triples y = linear_times(above, {rows[0].y, rows[1].y, rows[2].y});
  const Triples z = linear_times(above, {rows[0].z, rows[1].z, rows[2].z});
  const Triples t = linear_times(above, {rows[0].w, rows[1].w, rows[2].w});
  float* lanes = own.entries.data();
  store_triples({t.x + above[3].x, t.y + above[3].y, t.z + above[3].z}, lanes, 9);
  store_triples(x, lanes, 0);
  store_triples(y, lanes, 3);
  store_triples(z, lanes, 6);
}

HWY_INLINE void store_row(Floats quads, Mat3x4* const* palettes, std::size_t place,
                          std::size_t row) {
#if HWY_TARGET == HWY_AVX2
  StoreU(LowerHalf(kQuad, quads), kQuad, &palettes[0][place].m[4 * row]);
  StoreU(UpperHalf(kQuad, quads), kQuad, &palettes[4][place].m[4 * row]);
#else
  StoreU(quads, kQuad, &palettes[0][place].m[4 * row]);
#endif
}

HWY_INLINE void write_entry(const MatrixLanes& model, const PalettePlan::Entry& entry,
                            Mat3x4* const* palettes, std::size_t ahead) {
  const auto column = [&](std::size_t i) HWY_ATTR {
    const float* bind = &entry.inverse_bind.m[4 * i];
    return Triples{Set(kF32, bind[0]), Set(kF32, bind[1]), Set(kF32, bind[2])};
  };
  const AffineLanes bind{column(0), column(1), column(2), column(3)};
  const std::size_t place = entry.place;
  // A crowd's palettes are seldom in the cache, and the next eight characters' mostly come next.
  for (std::size_t i = 0; i < kWidth; ++i) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past them, which a pointer may not.
    hwy::Prefetch(reinterpret_cast<const char*>(
        reinterpret_cast<std::uintptr_t>(palettes[i] + place) + ahead));
  }
  HWY_UNROLL(3)
  for (std::size_t row = 0; row < 3; ++row) {
    const float* lanes = model.entries.data() + row * kLanes;
    const Floats x = load_component(lanes, 0);
    const Floats y = load_component(lanes, 3);
    const Floats z = load_component(lanes, 6);
    const Square characters = transposed({row_times(x, y, z, bind[0]), row_times(x, y, z, bind[1]),
                                          row_times(x, y, z, bind[2]),
                                          row_times(x, y, z, bind[3]) + load_component(lanes, 9)});
    store_row(characters.x, palettes, place, row);
    store_row(characters.y, palettes + 1, place, row);
    store_row(characters.z, palettes + 2, place, row);
    store_row(characters.w, palettes + 3, place, row);
  }
}

HWY_INLINE void to_palettes_of_a_vector(const PalettePlan& plan, const PoseBlock* const* poses,
                                        Mat3x4* const* given, MatrixLanes* stack) {
  // A copy, which the stores cannot be thought to change.
  std::array<Mat3x4*, kWidth> palettes;
  std::copy_n(given, kWidth, palettes.begin());
  const PalettePlan::Entry* const entries = plan.entries.data();
  const std::size_t ahead = kLanes * plan.entries.size() * sizeof(Mat3x4);
  std::size_t next = 0;
  for (; next < plan.unmoving_entries; ++next)
    write_entry(stack[0], entries[next], palettes.data(), ahead);

  std::array<PoseBlock, 4> joints;
  const std::span<const PalettePlan::Step> steps = plan.steps;
  for (std::size_t slot = 0, gathered = 0; slot < steps.size(); ++slot) {
    const PalettePlan::Step step = steps[slot];
    if (!step.is_needed) continue;
    if (slot >= gathered) {
      gather_joints(poses, slot / 4 * 4, joints);
      gathered = slot / 4 * 4 + 4;
    }
    hang_from(stack[step.parent], joints[slot % 4].values.data(), stack[step.own]);
    for (; next < step.entries_end; ++next)
      write_entry(stack[step.own], entries[next], palettes.data(), ahead);
  }
}

void to_palettes(const PalettePlan& plan, const PoseBlock* const* poses, Mat3x4* const* palettes,
                 std::size_t count, MatrixLanes* stack) noexcept {
  for (std::size_t first = 0; first < count; first += kWidth)
    to_palettes_of_a_vector(plan, poses + first, palettes + first, stack);
}
