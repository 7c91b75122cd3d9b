// Sampling many figures. A crowd's poses and clips are seldom in the cache, and each address comes
// from the load before it, so every step of that chain is started one figure before it is needed.

constexpr std::size_t kCacheLine = 64;

/// The address may lie past the archive, where a pointer may not be formed but a prefetch is
/// harmless.
HWY_INLINE void prefetch_past(const std::uint8_t* start, std::size_t offset) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  hwy::Prefetch(reinterpret_cast<const char*>(reinterpret_cast<std::uintptr_t>(start) + offset));
}

HWY_INLINE void prefetch_handles(const SampleRequest& request) {
  const ClipData& clip = Access::data(request.clip);
  hwy::Prefetch(&clip);
  hwy::Prefetch(&clip.pages);
  hwy::Prefetch(request.out);
}

HWY_INLINE void prefetch_indices(const ClipData& clip) {
  hwy::Prefetch(clip.runs.bytes);
  hwy::Prefetch(clip.windows.bytes);
  hwy::Prefetch(clip.chunk_offsets.bytes);
  hwy::Prefetch(clip.pages.data());
}

/// As much of the first page as a person's rig has. Larger rigs, and the poses being written,
/// stream well enough by themselves.
HWY_INLINE void prefetch_chunk(const ClipData& clip, const Location& location) {
  if (clip.joint_page_count == 0) return;
  const Chunk chunk = find_chunk(clip, 0, location.first);
  HWY_UNROLL(5)
  for (std::size_t i = 0; i < 5; ++i) prefetch_past(chunk.shapes, i * kCacheLine);
  hwy::Prefetch(chunk.row);
  prefetch_past(chunk.row, kCacheLine);
}

HWY_FLATTEN void sample_crowd(std::span<const SampleRequest> requests) noexcept {
  if (requests.empty()) return;
  const auto ahead = [&](std::size_t i) -> const SampleRequest& {
    return requests[std::min(i, requests.size() - 1)];
  };
  std::array<Location, 2> locations{locate(Access::data(requests[0].clip), requests[0].time)};
  for (std::size_t i = 0; i < requests.size(); ++i) {
    prefetch_handles(ahead(i + 3));
    prefetch_indices(Access::data(ahead(i + 2).clip));
    const SampleRequest& next = ahead(i + 1);
    Location& next_location = locations[(i + 1) % 2];
    next_location = locate(Access::data(next.clip), next.time);
    prefetch_chunk(Access::data(next.clip), next_location);
    sample_pages(Access::data(requests[i].clip), locations[i % 2],
                 Access::blocks(*requests[i].out).data());
  }
}
