// Sampling: runs both stages over whole pages, or over some blocks of one.

/// A half-open range of indices.
struct Range {
  std::size_t first;
  std::size_t end;

  [[nodiscard]] HWY_INLINE std::size_t size() const { return end - first; }
};

HWY_INLINE void copy_components(const float* from, Range components, float* HWY_RESTRICT to) {
  HWY_UNROLL(12)
  for (std::size_t i = components.first * kLanes; i < components.end * kLanes; i += kWidth) {
    Store(Load(kF32, from + i), kF32, to + i);
  }
}

HWY_INLINE void copy_rest_scalars(const PoseBlock* rest, std::size_t count, PoseBlock* out) {
  for (std::size_t i = 0; i < count; ++i) {
    copy_components(rest[i].values.data(), {kTranslation, kComponents}, out[i].values.data());
  }
}

/// `rest` and `out` start at the first of the blocks.
HWY_INLINE void write_blocks(const Page& page, Range blocks, const std::uint8_t* words,
                             const float* channels, const PoseBlock* rest, PoseBlock* out) {
  RotationCursor at{words, reinterpret_cast<const std::uint8_t*>(channels)};
  Unnormalized pending;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    at = write_rotations(page.masks[blocks.first + i], at, rest[i].values.data(),
                         out[i].values.data(), pending);
  }
  pending.normalize();
}

/// Translations, scales and tracks are mostly at rest, so the few that are not go one by one.
/// `out` is where the page's value at `first_place` goes.
HWY_INLINE void write_scalars(const Page& page, Range constants, Range channels,
                              const float* values, std::size_t first_place,
                              float* HWY_RESTRICT out) {
  for (std::size_t i = constants.first; i < constants.end; ++i) {
    out[page.constant_places[i] - first_place] = page.constants[i];
  }
  for (std::size_t i = channels.first; i < channels.end; ++i) {
    out[page.channel_places[i] - first_place] += values[i - channels.first];
  }
}

HWY_INLINE std::size_t scalar_channel_count(const Page& page) {
  return page.channel_count - page.rotation_channel_count;
}

HWY_INLINE void sample_page(const ClipData& clip, std::size_t index, const Location& location,
                            PoseBlock* out) {
  const Page& page = clip.pages[index];
  ChannelValues scratch;
  float* values = scratch.values.data();
  copy_rest_scalars(clip.rest + index * kPageBlocks, page.block_count, out);
  read_channels(clip, index, location, 0, page.channel_count, values);
  write_blocks(page, {0, page.block_count}, page.words, values, clip.rest + index * kPageBlocks,
               out);
  write_scalars(page, {0, page.constant_count}, {0, scalar_channel_count(page)},
                values + page.rotation_channel_count, 0, reinterpret_cast<float*>(out));
}

HWY_FLATTEN void sample(const ClipData& clip, double time, PoseBlock* out) noexcept {
  const Location location = locate(clip, time);
  for (std::size_t page = 0; page < clip.joint_page_count; ++page) {
    sample_page(clip, page, location, out + page * kPageBlocks);
  }
}

/// Which of `count` ascending places lie in the blocks.
HWY_INLINE Range places_in(Range blocks, Unaligned<std::uint16_t> places, std::size_t count) {
  std::size_t first = 0;
  while (first < count && places[first] < blocks.first * kBlockValues) ++first;
  std::size_t end = first;
  while (end < count && places[end] < blocks.end * kBlockValues) ++end;
  return {first, end};
}

/// Writes some blocks of a page, the first of them to `out`.
HWY_NOINLINE HWY_FLATTEN void sample_blocks(const ClipData& clip, std::size_t index,
                                            const Location& location, Range blocks,
                                            PoseBlock* out) {
  const Page& page = clip.pages[index];
  const std::uint8_t* words = page.words;
  std::size_t first = 0;
  for (std::size_t block = 0; block < blocks.first; ++block) {
    words += 4 * page.masks[block].word_count();
    first += page.masks[block].channel_count();
  }
  std::size_t count = 0;
  for (std::size_t block = blocks.first; block < blocks.end; ++block) {
    count += page.masks[block].channel_count();
  }
  const Range scalars = places_in(blocks, page.channel_places, scalar_channel_count(page));

  ChannelValues scratch;
  float* values = scratch.values.data();
  read_channels(clip, index, location, first, count, values);
  read_channels(clip, index, location, page.rotation_channel_count + scalars.first, scalars.size(),
                values + count);
  const PoseBlock* rest = clip.rest + index * kPageBlocks + blocks.first;
  copy_rest_scalars(rest, blocks.size(), out);
  write_blocks(page, blocks, words, values, rest, out);
  write_scalars(page, places_in(blocks, page.constant_places, page.constant_count), scalars,
                values + count, blocks.first * kBlockValues, reinterpret_cast<float*>(out));
}

HWY_FLATTEN void sample_block(const ClipData& clip, double time, std::size_t block,
                              PoseBlock& out) noexcept {
  const std::size_t first = block % kPageBlocks;
  sample_blocks(clip, block / kPageBlocks, locate(clip, time), {first, first + 1}, &out);
}

/// Puts back the joints that are not in `mask`.
HWY_INLINE void restore_unmasked(const PoseBlock& before, unsigned mask, PoseBlock& block) {
  for (std::size_t lane = 0; lane < kLanes; lane += kWidth) {
    const auto bits = static_cast<std::uint8_t>(mask >> lane & ((1U << kWidth) - 1));
    const std::array<std::uint8_t, 8> padded{bits};
    const auto wanted = LoadMaskBits(kF32, padded.data());
    float* lanes = block.values.data() + lane;
    HWY_UNROLL(10)
    for (std::size_t i = 0; i < kComponents; ++i) {
      const Floats old = load_component(before.values.data() + lane, i);
      store_component(IfThenElse(wanted, load_component(lanes, i), old), lanes, i);
    }
  }
}

HWY_INLINE void sample_masked_blocks(const ClipData& clip, std::size_t page,
                                     const Location& location, Range blocks,
                                     const std::uint8_t* mask, PoseBlock* out) {
  std::array<PoseBlock, kPageBlocks> before;
  for (std::size_t i = blocks.first; i < blocks.end; ++i) {
    if (mask[i] != 0xFF) {
      copy_components(out[i].values.data(), {0, kComponents}, before[i].values.data());
    }
  }
  sample_blocks(clip, page, location, blocks, out + blocks.first);
  for (std::size_t i = blocks.first; i < blocks.end; ++i) {
    if (mask[i] != 0xFF) restore_unmasked(before[i], mask[i], out[i]);
  }
}

HWY_FLATTEN void sample_masked(const ClipData& clip, double time, const std::uint8_t* mask,
                               PoseBlock* out) noexcept {
  const Location location = locate(clip, time);
  for (std::size_t page = 0; page < clip.joint_page_count; ++page) {
    const std::uint8_t* page_mask = mask + page * kPageBlocks;
    const std::size_t count = clip.pages[page].block_count;
    for (std::size_t first = 0; first < count; ++first) {
      if (page_mask[first] == 0) continue;
      std::size_t end = first + 1;
      while (end < count && page_mask[end] != 0) ++end;
      sample_masked_blocks(clip, page, location, {first, end}, page_mask, out + page * kPageBlocks);
      first = end;
    }
  }
}

HWY_FLATTEN void sample_tracks(const ClipData& clip, double time, float* out) noexcept {
  std::fill_n(out, clip.track_names.size(), 0.0F);
  const Location location = locate(clip, time);
  for (std::size_t index = clip.joint_page_count; index < clip.pages.size(); ++index) {
    const Page& page = clip.pages[index];
    ChannelValues scratch;
    read_channels(clip, index, location, 0, page.channel_count, scratch.values.data());
    write_scalars(page, {0, page.constant_count}, {0, page.channel_count}, scratch.values.data(), 0,
                  out + (index - clip.joint_page_count) * kPageValues);
  }
}
