// Binary descriptors, and the distances between them.

OrientedDescriptor describe(const GreyImage& smoothed, int x, int y) {
  const std::uint8_t* const centre = smoothed.row(y) + x;
  std::array<float, 2 * kSpiralPoints> grey;
  const auto sample_turned = [&](float cos, float sin) HWY_ATTR {
    for (int i = 0; i < kSpiralPoints; i += kWidth) {
      const Floats u = load(&kSpiral.x[i]);
      const Floats v = load(&kSpiral.y[i]);
      const Floats values = neighbours(centre, smoothed.stride(), u * all(cos) - v * all(sin),
                                       u * all(sin) + v * all(cos))
                                .interpolated();
      StoreU(values, kF32, &grey[i]);
      StoreU(values, kF32, &grey[kSpiralPoints + i]);
    }
  };

  sample_turned(1, 0);
  Floats total = all(0);
  for (int i = 0; i < kSpiralPoints; i += kWidth) total += load(&grey[i]);
  const Floats mean = all(sum_of(total) / kSpiralPoints);
  Floats moment_x = all(0);
  Floats moment_y = all(0);
  Floats deviation = all(0);
  for (int i = 0; i < kSpiralPoints; i += kWidth) {
    moment_x += (load(&grey[i]) - mean) * load(&kSpiral.x[i]);
    moment_y += (load(&grey[i]) - mean) * load(&kSpiral.y[i]);
    deviation += Abs(load(&grey[i]) - mean);
  }
  // In flat colour, as drawings have, noise and shading would otherwise decide half of the bits.
  const Floats tie = all(0.12F * sum_of(deviation) / kSpiralPoints);
  OrientedDescriptor appearance{};
  const float towards_x = sum_of(moment_x);
  const float towards_y = sum_of(moment_y);
  if (const float size = std::sqrt(towards_x * towards_x + towards_y * towards_y); size > 0) {
    appearance.cos = towards_x / size;
    appearance.sin = towards_y / size;
  }

  sample_turned(appearance.cos, appearance.sin);
  for (std::size_t word = 0; word < kSpiralSteps.size(); ++word) {
    for (int i = 0; i < kSpiralPoints; i += kWidth) {
      const std::uint64_t brighter =
          bits_of(load(&grey[i]) > load(&grey[i + kSpiralSteps[word]]) + tie);
      appearance.bits[word] |= brighter << i;
    }
  }
  return appearance;
}

// Plain code, but here it is compiled with each target's instruction for counting bits.
void distances(const Descriptor& bits, std::span<const Descriptor* const> others,
               std::uint16_t* HWY_RESTRICT out) {
  for (const Descriptor* const other : others) {
    std::size_t differing = 0;
    for (std::size_t word = 0; word < bits.size(); ++word) {
      differing += hwy::PopCount(bits[word] ^ (*other)[word]);
    }
    *out++ = static_cast<std::uint16_t>(differing);
  }
}
