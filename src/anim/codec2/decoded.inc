// Sampling from rows that were decoded ahead. What is left is the arithmetic of rotations.inc,
// operation for operation, so the bits are the same.

HWY_INLINE Triples load_lists(const float* first, std::size_t list) {
  return {Load(kF32, first), Load(kF32, first + list), Load(kF32, first + 2 * list)};
}

HWY_INLINE Quats load_quat_lists(const float* first, std::size_t list) {
  const Triples v = load_lists(first, list);
  return {v.x, v.y, v.z, Load(kF32, first + 3 * list)};
}

HWY_INLINE void store_lists(const Triples& v, float* first, std::size_t list) {
  Store(v.x, kF32, first);
  Store(v.y, kF32, first + list);
  Store(v.z, kF32, first + 2 * list);
}

HWY_INLINE void store_quat_lists(const Quats& q, float* first, std::size_t list) {
  store_lists({q.x, q.y, q.z}, first, list);
  Store(q.w, kF32, first + 3 * list);
}

/// Deals one row's channels out to the moving joints, and with the first row their frames too.
HWY_INLINE void decode_row(const ClipData& clip, const Page& page,
                           const DecodedRows::PageLayout& layout, std::uint32_t row, float* lines) {
  RowValues rows{};
  read_rows_at(clip, page, find_segment(clip, row), {0, page.channel_count}, rows);
  float* const out = lines + layout.first_row + row * layout.row_size;
  GroupCursor at = cursor_at(page, whole_of(page), rows);
  for (std::size_t i = 0; i < page.moving_count; i += kGroupStep) {
    const Gatherer group(at, page.moving_count - i);
    for (std::size_t lane = 0; lane < kGroupStep; lane += kWidth) {
      store_lists(group.channels(0, lane), out + i + lane, layout.list);
      if (row > 0) continue;
      float* const frames = lines + layout.frames + i + lane;
      store_quat_lists(load_origins(page.words, page.moving_count, i + lane), frames, layout.list);
      store_quat_lists(unpack_axes(group.axes(lane)), frames + 4 * layout.list, layout.list);
    }
  }
  std::copy(rows.values.data() + page.rotation_channel_count,
            rows.values.data() + page.channel_count, out + 3 * layout.list);
}

void decode_rows(DecodedRows& decoded) noexcept {
  const ClipData& clip = *decoded.clip;
  for (std::size_t index = 0; index < decoded.pages.size(); ++index) {
    const Page& page = clip.pages[index];
    PoseBlock* const base = decoded.base.data() + index * kPageBlocks;
    // The rotations that move are overwritten in every sample, but the scalars are added to.
    sample_page_at(clip, page, 0, base);
    PackedRotations still;
    write_unmoving(page, whole_of(page), clip.defaults_of(index), still, base);
    for (std::uint32_t row = 0; row < clip.row_count && decoded.pages[index].row_size > 0; ++row)
      decode_row(clip, page, decoded.pages[index], row,
                 reinterpret_cast<float*>(decoded.lines.data()));
  }
}

HWY_INLINE void slerp_decoded(const float* frames, const float* from, const float* to,
                              std::size_t list, std::size_t count, float weight,
                              PackedRotations& out) {
  const Slerp slerp(weight);
  for (std::size_t i = 0; i < count; i += kWidth)
    out.store(slerp_turns(slerp, load_lists(from + i, list), load_lists(to + i, list)), i);
  alignas(64) std::array<float, kPageJoints> squares;
  for (std::size_t i = 0; i < count; i += kWidth) {
    const Quats q = multiply(multiply(load_quat_lists(frames + i, list), out.load(i)),
                             load_quat_lists(frames + 4 * list + i, list));
    out.store(q, i);
    Store(squared_length(q), kF32, squares.data() + i);
  }
  for (std::size_t i = 0; i < count; i += kWidth)
    out.store(scaled(out.load(i), inverse_root(Load(kF32, squares.data() + i))), i);
}

HWY_FLATTEN void sample_decoded(const DecodedRows& decoded, double time, PoseBlock* out) noexcept {
  const ClipData& clip = *decoded.clip;
  if (HWY_UNLIKELY(decoded.pages.empty())) return;
  const Location location = locate(clip, time);
  const bool has_next = location.at.row + 1 < location.at.row_count || location.crosses();
  const std::uint32_t next = has_next ? row_after(clip, location.row) : location.row;
  const auto* const lines = reinterpret_cast<const float*>(decoded.lines.data());
  for (std::size_t index = 0; index < decoded.pages.size(); ++index, out += kPageBlocks) {
    const Page& page = clip.pages[index];
    const auto [list, frames, first_row, row_size] = decoded.pages[index];
    const float* const from = lines + first_row + location.row * row_size;
    const float* const to = lines + first_row + next * row_size;
    PackedRotations moving;
    slerp_decoded(lines + frames, from, to, list, page.moving_count, location.weight, moving);

    const PoseBlock* const base = decoded.base.data() + index * kPageBlocks;
    const Unaligned<BlockMasks> masks{page.masks};
    const float* next_moving = moving.values.data();
    for (std::size_t i = 0; i < page.block_count; ++i) {
      copy_translations_and_scales(base[i], out[i]);
      write_block_rotations({.moving = masks[i].moving}, next_moving, nullptr, base[i], out[i]);
      next_moving += std::popcount(masks[i].moving);
    }
    add_channels(page, all_scalars(page), reinterpret_cast<float*>(out),
                 [a = from + 3 * list, b = to + 3 * list, weight = location.weight](std::size_t i) {
                   return a[i] + (b[i] - a[i]) * weight;
                 });
  }
}
