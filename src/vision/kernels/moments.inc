// All that aligning a patch needs from its pixels.

using ChannelValues = std::array<std::array<float, kLargePatch * kLargePatch>, kChannels>;

HWY_INLINE void fill_channels(const float* expected, const std::uint8_t* seen, int size,
                              std::ptrdiff_t stride, ChannelValues& channels) {
  // Of the five-point derivative, which is true to finer detail than the three-point one.
  const auto slope = [](const std::uint8_t* at, std::ptrdiff_t step) HWY_ATTR {
    const Ints inner = load_ints(at + step) - load_ints(at - step);
    const Ints outer = load_ints(at + 2 * step) - load_ints(at - 2 * step);
    return to_floats(hn::ShiftLeft<3>(inner) - outer) * all(1.0F / 12);
  };
  const int pitch = size + 2;
  for (int y = 0; y < size; ++y) {
    for (int x = 0; x < size; x += kWidth) {
      const float* const e = expected + (y + 1) * pitch + x + 1;
      const std::uint8_t* const s = seen + y * stride + x;
      const Floats middle = load(e);
      const Floats xx = load(e - 1) + load(e + 1) - (middle + middle);
      const Floats yy = load(e - pitch) + load(e + pitch) - (middle + middle);
      const Floats xy =
          (load(e - pitch - 1) + load(e + pitch + 1)) - (load(e - pitch + 1) + load(e + pitch - 1));
      const Floats any = xx + xy + yy;
      const auto known = Eq(any, any);
      const auto put = [&](Channel channel, Floats values) HWY_ATTR {
        StoreU(IfThenElseZero(known, values), kF32, &channels[channel][y * size + x]);
      };
      put(kOne, all(1));
      put(kExpected, middle - all(128));
      put(kExpectedXx, xx);
      put(kExpectedXy, xy);
      put(kExpectedYy, yy);
      put(kSeenX, slope(s, 1));
      put(kSeenY, slope(s, stride));
      put(kSeen, centred(load_ints(s)));
    }
  }
}

/// One row of the moments and those below it. A row's sums fit in registers.
template <std::size_t kRow>
HWY_INLINE void sum_products(const ChannelValues& channels, int count, Moments& out) {
  constexpr std::size_t kCount = kChannels - kRow;
  // Not a std::array, whose functions are not compiled for the target.
  Floats sums[kCount];
  for (Floats& sum : sums) sum = all(0);
  for (int i = 0; i < count; i += kWidth) {
    const Floats factor = load(&channels[kRow][i]);
    for (std::size_t k = 0; k < kCount; ++k) sums[k] += factor * load(&channels[kRow + k][i]);
  }
  for (std::size_t k = 0; k < kCount; ++k) out[kRow][kRow + k] = sum_of(sums[k]);
  if constexpr (kRow + 1 < kChannels) sum_products<kRow + 1>(channels, count, out);
}

void moments(const float* expected, int size, const GreyImage& frame, int x, int y, Moments& out) {
  HWY_ALIGN ChannelValues channels;
  fill_channels(expected, frame.row(y) + x, size, frame.stride(), channels);
  sum_products<0>(channels, size * size, out);
}
