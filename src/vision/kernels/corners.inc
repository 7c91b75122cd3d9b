// Corners by Noble's measure: the determinant of the structure tensor over its trace. Rows stream
// through rings that fit in the first-level cache.

constexpr int kCornerWindow = 5;
constexpr int kTensorParts = 3;

/// The products of the gradients along one row, as three rows `pitch` apart.
HWY_INLINE void gradient_products(const std::uint8_t* pixels, std::ptrdiff_t stride, int count,
                                  std::ptrdiff_t pitch, float* HWY_RESTRICT out) {
  for (int x = 0; x < count; x += kWidth) {
    const std::uint8_t* const at = pixels + x;
    const Floats gx = to_floats(load_ints(at + 1) - load_ints(at - 1));
    const Floats gy = to_floats(load_ints(at + stride) - load_ints(at - stride));
    StoreU(gx * gx, kF32, out + x);
    StoreU(gx * gy, kF32, out + pitch + x);
    StoreU(gy * gy, kF32, out + 2 * pitch + x);
  }
}

HWY_INLINE Floats window_sum(const float* first, std::ptrdiff_t step) {
  return (load(first) + load(first + step)) + (load(first + 2 * step) + load(first + 3 * step)) +
         load(first + 4 * step);
}

HWY_INLINE void corner_strengths(const float* column_sums, int count, std::ptrdiff_t pitch,
                                 float* HWY_RESTRICT out) {
  for (int x = 0; x < count; x += kWidth) {
    const Floats xx = window_sum(column_sums + x, 1);
    const Floats xy = window_sum(column_sums + pitch + x, 1);
    const Floats yy = window_sum(column_sums + 2 * pitch + x, 1);
    StoreU((xx * yy - xy * xy) / (xx + yy + all(1)), kF32, out + x);
  }
}

HWY_INLINE void collect_peaks(const float* above, const float* middle, const float* below,
                              int width, int y, float least, std::vector<Corner>& corners) {
  // Floats that are not negative order as integers do, whose maximum is cheap on every target.
  const auto at = [](const float* values) HWY_ATTR { return BitCast(kI32, load(values)); };
  const auto three = [&](const float* values)
                         HWY_ATTR { return Max(Max(at(values - 1), at(values)), at(values + 1)); };
  for (int x = 1; x < width - 1; x += kWidth) {
    const Ints before = Max(Max(three(above + x), at(middle + x - 1)), BitCast(kI32, all(least)));
    const Ints after = Max(three(below + x), at(middle + x + 1));
    const Ints here = at(middle + x);
    unsigned peaks = bits_of(RebindMask(kF32, AndNot(after > here, here > before)));
    for (; peaks != 0; peaks &= peaks - 1) {
      const int column = x + std::countr_zero(peaks);
      if (column >= width - 1) break;
      corners.push_back(
          {middle[column], static_cast<std::int16_t>(column), static_cast<std::int16_t>(y)});
    }
  }
}

void find_corners(const GreyImage& smoothed, float least, std::vector<float>& scratch,
                  std::vector<Corner>& corners) {
  constexpr int kReach = kCornerWindow / 2;
  const int width = smoothed.width();
  const std::ptrdiff_t pitch = (width + 2 * kReach) / 8 * 8 + 2 * kSpareLanes;
  const std::ptrdiff_t tensor_row = kTensorParts * pitch;
  scratch.assign(static_cast<std::size_t>((kCornerWindow + 1) * tensor_row + 3 * pitch), 0);
  float* const products = scratch.data();
  float* const column_sums = products + kCornerWindow * tensor_row;
  const auto strengths = [&](int y) { return column_sums + tensor_row + y % 3 * pitch; };

  for (int y = -2 * kReach; y < smoothed.height(); ++y) {
    gradient_products(smoothed.row(y + kReach) - kReach, smoothed.stride(), width + 2 * kReach,
                      pitch, products + (y + 2 * kReach) % kCornerWindow * tensor_row);
    if (y < 0) continue;
    for (std::ptrdiff_t i = 0; i < tensor_row; i += kWidth) {
      StoreU(window_sum(products + i, tensor_row), kF32, column_sums + i);
    }
    corner_strengths(column_sums, width, pitch, strengths(y));
    if (y < 2) continue;
    collect_peaks(strengths(y - 2), strengths(y - 1), strengths(y), width, y - 1, least, corners);
  }
}
