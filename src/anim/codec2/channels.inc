// The first stage of sampling: from a segment's bytes to each channel's value in two rows. All but
// the last steps work in 16-bit lanes, so a vector takes twice as many channels as it has floats.

constexpr hn::RebindToUnsigned<decltype(kI16)> kU16;
using Halves = hn::Vec<decltype(kI16)>;

constexpr std::size_t kChannelStep = 2 * kWidth;
/// Eight channels share 128 bits of a vector, and one load from a row.
constexpr std::size_t kOctets = kChannelStep / 8;

HWY_INLINE Halves halves_of(int value) { return Set(kI16, static_cast<std::int16_t>(value)); }

HWY_INLINE Halves constant(const Constants::Vector& words) {
  return BitCast(kI16, Load(kU32, words.data()));
}

template <class Byte>
HWY_INLINE Halves load_bytes(const std::uint8_t* bytes) {
  constexpr hn::Rebind<Byte, decltype(kI16)> kByteForHalf;
  return PromoteTo(kI16, LoadU(kByteForHalf, reinterpret_cast<const Byte*>(bytes)));
}

template <class Table>
HWY_INLINE Halves look_up_halves(Table table, Halves indices) {
  return BitCast(kI16, look_up(table, indices));
}

/// Where the residuals of a vector's channels lie in a row.
struct Fields {
  /// For each octet, its first byte; and a byte for each channel, with the bit from there at which
  /// it ends.
  std::array<std::size_t, kOctets> bytes;
  std::array<std::uint64_t, kOctets> ends;
};

/// A place in a row.
struct RowCursor {
  std::size_t byte;
  std::size_t bit;
};

/// Moves the cursor past them.
HWY_INLINE Fields find_fields(const std::uint8_t* shapes, std::size_t row_bytes, RowCursor& at) {
  Fields fields;
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < kOctets; ++i) {
    // One multiplication sums the widths up to each channel.
    const std::uint64_t widths = load_widths(shapes + 8 * i);
    const std::uint64_t ends = (widths + at.bit) * kEveryByte;
    fields.ends[i] = ends;
    // Widths past the last channel mean nothing, and must not lead out of the archive.
    fields.bytes[i] = i < 2 ? at.byte : std::min(at.byte, row_bytes);
    const auto bits = static_cast<std::size_t>(ends >> 56U);
    at = {at.byte + bits / 8, bits % 8};
  }
  return fields;
}

// Highway 1.0.3 has no way to fill a vector from several addresses or registers.
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
HWY_INLINE __m128i load_octet(const std::uint8_t* bytes) {
  return _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes));
}

HWY_INLINE __m256i load_octets(const std::uint8_t* row, const std::size_t* bytes) {
  return _mm256_inserti128_si256(_mm256_castsi128_si256(load_octet(row + bytes[0])),
                                 load_octet(row + bytes[1]), 1);
}
#endif

HWY_INLINE Halves load_row(const std::uint8_t* row, const Fields& fields) {
#if HWY_TARGET == HWY_AVX3
  const __m512i low = _mm512_castsi256_si512(load_octets(row, fields.bytes.data()));
  const __m512i three = _mm512_mask_broadcast_i32x4(low, 0x0F00, load_octet(row + fields.bytes[2]));
  return {_mm512_mask_broadcast_i32x4(three, 0xF000, load_octet(row + fields.bytes[3]))};
#elif HWY_TARGET == HWY_AVX2
  return {load_octets(row, fields.bytes.data())};
#else
  return BitCast(kI16, LoadU(kU8, row + fields.bytes[0]));
#endif
}

HWY_INLINE Halves ends_of(const Fields& fields) {
  [[maybe_unused]] const auto end = std::bit_cast<std::array<long long, kOctets>>(fields.ends);
#if HWY_TARGET == HWY_AVX3
  return {_mm512_cvtepu8_epi16(_mm256_set_epi64x(end[3], end[2], end[1], end[0]))};
#elif HWY_TARGET == HWY_AVX2
  return {_mm256_cvtepu8_epi16(_mm_set_epi64x(end[1], end[0]))};
#else
  return BitCast(kI16, InterleaveLower(BitCast(kU8, Set(kU64, fields.ends[0])), Zero(kU8)));
#endif
}

/// How to bring each channel's residual to the top of its lane. Rows are big-endian, so that takes
/// a shift to the left, for which every target has a multiplication.
struct Unpacker {
  Halves high_bytes;
  Halves low_bytes;
  Halves factors;
  Halves masks;

  HWY_INLINE Unpacker(Halves starts, Halves widths) {
    const Constants& k = kConstants;
    const Halves first_bytes = ShiftRight<3>(starts) * constant(k.both_bytes);
    high_bytes = first_bytes + constant(k.high_bytes);
    low_bytes = first_bytes + constant(k.low_bytes);
    factors = look_up_halves(constant(k.powers_of_two),
                             Or(And(starts, constant(k.low_three_bits)), constant(k.no_high_byte)));
    const auto bits_in_byte = SaturatedSub(BitCast(kU8, widths * constant(k.both_bytes)),
                                           BitCast(kU8, constant(k.eight)));
    masks = BitCast(kI16, look_up(constant(k.top_bits), bits_in_byte));
  }

  [[nodiscard]] HWY_INLINE Halves residuals(Halves row) const {
    const auto low = MulHigh(BitCast(kU16, look_up(row, low_bytes)), BitCast(kU16, factors));
    return And(Or(look_up_halves(row, high_bytes) * factors, BitCast(kI16, low)), masks);
  }
};

/// The polynomials of degrees 1 to 4 at a row, or the channels' coefficients for them.
using Terms = std::array<Halves, kTerms - 1>;

HWY_INLINE Terms terms_of(Basis basis) {
  const auto bend = [&](std::size_t i)
                        HWY_ATTR { return BitCast(kI16, words_of((*basis.bends)[i])); };
  return {halves_of(basis.linear), bend(0), bend(1), bend(2)};
}

HWY_INLINE Terms load_coefficients(const std::uint8_t* words, [[maybe_unused]] std::size_t count) {
#if HWY_TARGET == HWY_AVX3
  // So wide a load could pass the end of the archive.
  const Halves all = MaskedLoad(FirstN(kI16, std::min(count, kChannelStep)), kI16,
                                reinterpret_cast<const std::int16_t*>(words));
#else
  const Halves all = BitCast(kI16, LoadU(kU8, words));
#endif
  static_assert(kTermBits == std::array{8, 6, 4, 3, 3});
  return {ShiftRight<10>(all), ShiftRight<12>(ShiftLeft<6>(all)),
          ShiftRight<13>(ShiftLeft<10>(all)), ShiftRight<13>(ShiftLeft<13>(all))};
}

/// A float for each channel: in each octet, the first four and the last four.
struct FloatPair {
  Floats first;
  Floats last;
};

/// Each 16 bits as the top half of a float.
HWY_INLINE FloatPair sizes_of(Halves codes) {
  return {BitCast(kF32, InterleaveLower(kI16, Zero(kI16), codes)),
          BitCast(kF32, InterleaveUpper(kI16, Zero(kI16), codes))};
}

HWY_INLINE void store_in_order(const FloatPair& values, float* out) {
#if HWY_TARGET == HWY_AVX3
  alignas(64) static constexpr auto kOrder =
      tabulate<std::uint32_t, 32>([](std::size_t i) { return i / 8 * 4 + i % 4 + i % 8 / 4 * 16; });
  for (const std::size_t i : {0, 16}) {
    const __m512i order = Load(kU32, kOrder.data() + i).raw;
    StoreU(Floats{_mm512_permutex2var_ps(values.first.raw, order, values.last.raw)}, kF32, out + i);
  }
#elif HWY_TARGET == HWY_AVX2
  StoreU(ConcatLowerLower(kF32, values.last, values.first), kF32, out);
  StoreU(ConcatUpperUpper(kF32, values.last, values.first), kF32, out + kWidth);
#else
  StoreU(values.first, kF32, out);
  StoreU(values.last, kF32, out + kWidth);
#endif
}

/// The curves of a vector's channels.
struct Curves {
  Terms coefficients;
  FloatPair ranges;
  FloatPair levels;

  HWY_INLINE void store_row(const Terms& basis, Halves residuals, float* out) const {
    const Halves quartic = (coefficients[0] * basis[0] + coefficients[1] * basis[1]) +
                           (coefficients[2] * basis[2] + coefficients[3] * basis[3]);
    const Words weights = BitCast(kU32, constant(kConstants.residual_and_quartic));
    const Floats first =
        to_floats(multiply_add(InterleaveLower(kI16, residuals, quartic), weights));
    const Floats last = to_floats(multiply_add(InterleaveUpper(kI16, residuals, quartic), weights));
    store_in_order({first * ranges.first + levels.first, last * ranges.last + levels.last}, out);
  }
};

HWY_INLINE FloatPair levels_of(Halves levels, Halves unit_codes) {
  const FloatPair counts = sizes_of(levels);
  const FloatPair units = sizes_of(unit_codes);
  return {to_floats(BitCast(kU32, counts.first)) * units.first,
          to_floats(BitCast(kU32, counts.last)) * units.last};
}

/// Each channel's value in the rows before and after a time, with room for vectors that reach past
/// the last.
struct alignas(64) RowValues {
  static constexpr std::size_t kStride = kPageValues + 2 * kChannelStep;
  std::array<float, 2 * kStride> values;
};

/// Reads some channels in the row `at`, and in the next of its segment or else the same again.
HWY_INLINE void read_rows(const Page& page, const Chunk& chunk, SegmentRow at, Range channels,
                          RowValues& out) {
  const int next = at.row + 1 < at.row_count ? 1 : 0;
  const std::uint8_t* const shapes = chunk.curves;
  const std::uint8_t* const levels = shapes + page.channel_count;
  const std::uint8_t* const words = levels + page.channel_count;
  const std::uint8_t* const units = page.units;
  const std::uint8_t* const next_row = chunk.row + next * chunk.row_bytes;
  const Terms from_basis = terms_of(basis_at(at.row, at.row_count));
  const Terms to_basis = terms_of(basis_at(at.row + next, at.row_count));

  const std::size_t first_bit = first_bit_of(chunk, channels.first);
  RowCursor cursor{first_bit / 8, first_bit % 8};
  for (std::size_t i = channels.first; i < channels.end; i += kChannelStep) {
    const Fields fields = find_fields(shapes + i, chunk.row_bytes, cursor);
    const Halves shape = load_bytes<std::uint8_t>(shapes + i);
    const Halves widths = And(shape, constant(kConstants.low_nibble));
    const Unpacker unpacker(ends_of(fields) - widths, widths);

    static_assert(kUnitStep == 1 << 5);
    const Halves unit =
        ShiftLeft<5>(load_bytes<std::uint8_t>(units + i)) + constant(kConstants.size_bias);
    const Curves curves{load_coefficients(words + 2 * i, channels.end - i),
                        sizes_of(ShiftRight<4>(shape) * constant(kConstants.range_step) + unit),
                        levels_of(load_bytes<std::int8_t>(levels + i), unit)};
    float* const values = &out.values[i - channels.first];
    curves.store_row(from_basis, unpacker.residuals(load_row(chunk.row, fields)), values);
    curves.store_row(to_basis, unpacker.residuals(load_row(next_row, fields)),
                     values + RowValues::kStride);
  }
}

/// Out of line, so that all but the hottest path share one copy.
HWY_NOINLINE HWY_FLATTEN void read_rows_at(const ClipData& clip, const Page& page, SegmentRow at,
                                           Range channels, RowValues& out) {
  read_rows(page, find_chunk(clip, page, at), at, channels, out);
}

/// Where a time lies between two segments, replaces the row after it. Few times do.
HWY_NOINLINE void read_next_segment(const ClipData& clip, const Page& page, std::uint32_t row,
                                    Range channels, RowValues& out) {
  RowValues next;
  read_rows_at(clip, page, find_segment(clip, row_after(clip, row)), channels, next);
  for (std::size_t i = 0; i < channels.size(); i += kWidth) {
    Store(Load(kF32, &next.values[i]), kF32, &out.values[RowValues::kStride + i]);
  }
}
