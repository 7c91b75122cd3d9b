// Whole images to whole images, in 16-bit integers.

void rgba_to_grey(const std::uint8_t* rgba, int count, std::uint8_t* grey) {
  constexpr int kRed = 77;
  constexpr int kGreen = 150;
  constexpr int kBlue = 29;
  const auto luma = [](const std::uint8_t* pixels) HWY_ATTR {
    // As 16-bit lanes, the low bytes are red and blue, and the high ones green and alpha.
    const Shorts pairs = BitCast(kU16, LoadU(kU8, pixels));
    const Shorts parts = (pairs & Set(kU16, 0xFF)) * BitCast(kU16, Set(kI32, kRed | kBlue << 16)) +
                         hn::ShiftRight<8>(pairs) * BitCast(kU16, Set(kI32, kGreen));
    const Ints both = BitCast(kI32, parts);
    return hn::ShiftRight<8>((both & Set(kI32, 0xFFFF)) + hn::ShiftRight<16>(both) +
                             Set(kI32, 128));
  };
  int x = 0;
  for (; x + kWidth <= count; x += kWidth) {
    StoreU(DemoteTo(kQuarterU8, luma(rgba + 4 * x)), kQuarterU8, grey + x);
  }
  for (; x < count; ++x) {
    const std::uint8_t* const pixel = rgba + 4 * x;
    grey[x] = static_cast<std::uint8_t>(
        (kRed * pixel[0] + kGreen * pixel[1] + kBlue * pixel[2] + 128) >> 8);
  }
}

HWY_INLINE Shorts one_three_three_one(Shorts a, Shorts b, Shorts c, Shorts d) {
  return (a + d) + (b + c) * Set(kU16, 3);
}

void halve_plane(const GreyImage& plane, GreyImage& half) {
  const auto across = [](const std::uint8_t* pixels) HWY_ATTR {
    const Shorts left = BitCast(kU16, LoadU(kU8, pixels - 1));
    const Shorts right = BitCast(kU16, LoadU(kU8, pixels + 1));
    const Shorts low = Set(kU16, 0xFF);
    return one_three_three_one(left & low, hn::ShiftRight<8>(left), right & low,
                               hn::ShiftRight<8>(right));
  };
  const std::ptrdiff_t stride = plane.stride();
  const int width = half.width();
  for (int y = 0; y < half.height(); ++y) {
    const std::uint8_t* const source = plane.row(2 * y);
    std::uint8_t* const out = half.row(y);
    for (int x = 0; x < width; x += 2 * kWidth) {
      const std::uint8_t* const at = source + 2 * x;
      const Shorts sum = one_three_three_one(across(at - stride), across(at), across(at + stride),
                                             across(at + 2 * stride));
      store_bytes(hn::ShiftRight<6>(sum + Set(kU16, 32)), out + x);
    }
  }
}

HWY_INLINE Shorts binomial(Shorts a, Shorts b, Shorts c, Shorts d, Shorts e) {
  return (a + e) + hn::ShiftLeft<2>(b + c + d) + (c + c);
}

void smooth(const GreyImage& plane, GreyImage& smoothed) {
  const auto across = [](const std::uint8_t* pixels) HWY_ATTR {
    const auto at = [&](int x) HWY_ATTR { return PromoteTo(kU16, LoadU(kHalfU8, pixels + x)); };
    return binomial(at(-2), at(-1), at(0), at(1), at(2));
  };
  // Down each strip of columns, so that the four rows above stay in registers.
  const std::ptrdiff_t stride = plane.stride();
  const int height = plane.height();
  for (int x = 0; x < plane.width(); x += 2 * kWidth) {
    const std::uint8_t* source = plane.row(0) + x;
    std::uint8_t* out = smoothed.row(0) + x;
    Shorts a = across(source - 2 * stride);
    Shorts b = across(source - stride);
    Shorts c = across(source);
    Shorts d = across(source + stride);
    for (int y = 0; y < height; ++y, source += stride, out += stride) {
      const Shorts e = across(source + 2 * stride);
      store_bytes(hn::ShiftRight<8>(binomial(a, b, c, d, e) + Set(kU16, 128)), out);
      a = b;
      b = c;
      c = d;
      d = e;
    }
  }
}
