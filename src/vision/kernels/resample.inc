// A target as it looks through a homography.

HWY_INLINE Floats sample_or_nan(const GreyImage& plane, Floats x, Floats y) {
  const Floats nan = all(std::numeric_limits<float>::quiet_NaN());
  const auto inside = And(And(x >= all(0), x <= all(static_cast<float>(plane.width() - 1))),
                          And(y >= all(0), y <= all(static_cast<float>(plane.height() - 1))));
  // Much of a rotated view is beside the target.
  if (bits_of(inside) == 0) return nan;
  const Neighbours round = neighbours(plane.row(0), plane.stride(), IfThenElseZero(inside, x),
                                      IfThenElseZero(inside, y));
  const Ints darkest =
      Min(Min(round.top_left, round.top_right), Min(round.bottom_left, round.bottom_right));
  const auto present = And(inside, RebindMask(kF32, darkest > Set(kI32, kAbsent)));
  return IfThenElse(present, round.interpolated(), nan);
}

void resample(const GreyImage& plane, const Resampling& how, int columns, int rows,
              float* HWY_RESTRICT out) {
  const Mat3 m = how.plane_from_output;
  const float first_tap = static_cast<float>(1 - how.taps) / 2;
  const Floats fraction = all(1 / static_cast<float>(how.taps));
  const Floats row_length = all(static_cast<float>(columns));
  // Lanes run on from the end of one row into the next, so that narrow patches waste none.
  Floats column = Iota(kF32, 0);
  Floats row = all(0);
  for (int i = 0; i < columns * rows; i += kWidth) {
    const auto mapped = [&](std::size_t axis) HWY_ATTR {
      return all(m(axis, 0)) * column + all(m(axis, 1)) * row + all(m(axis, 2));
    };
    const Floats scale = all(1) / mapped(2);
    Floats x = mapped(0) * scale + all(how.step_x * first_tap);
    Floats y = mapped(1) * scale + all(how.step_y * first_tap);
    Floats sum = all(0);
    for (int tap = 0; tap < how.taps; ++tap) {
      sum += sample_or_nan(plane, x, y);
      x += all(how.step_x);
      y += all(how.step_y);
    }
    StoreU(sum * fraction, kF32, out + i);

    column += all(kWidth);
    const auto wrapped = column >= row_length;
    column -= IfThenElseZero(wrapped, row_length);
    row += IfThenElseZero(wrapped, all(1));
  }
}
