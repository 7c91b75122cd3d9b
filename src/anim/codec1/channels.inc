// The first stage of sampling: from a segment's bytes to the value of each channel, eight at a
// time. Everything up to the last three operations is integer arithmetic.

// Units and ranges are small floats, four to the octave: a code is a float's exponent and top two
// mantissa bits, so that a shift and an add decode it.
constexpr int kCodeShift = 21;
/// The bits of unit 0, 2^-44, divided by kBasisOne.
constexpr std::uint32_t kLineBias = (127U - 44 - kBasisBits) << 23;
/// From a line's factor to that of range 0, which is half an octave more than the unit, over 2^28.
constexpr std::uint32_t kDetailBias = (2U << kCodeShift) - ((28U - kBasisBits) << 23);

/// The residuals of two rows in the two halves of each lane, each at the top of its half.
/// `starts` and `shapes` hold a lane's first bit and its shape in each of its four bytes.
HWY_INLINE Words unpack_residuals(const std::uint8_t* row, const std::uint8_t* next_row,
                                  Words starts, Words shapes) {
  const Words nibbles = words_of(0x0F0F0F0F);
  // Rows are big-endian, so that a shift to the left brings a residual to the top.
  const Words bytes = And(ShiftRight<3>(starts) + words_of(0x00010203), nibbles);
  Words first = look_up(LoadDup128(kU8, row), bytes);
  Words second = look_up(LoadDup128(kU8, next_row), bytes);
  const Words shifts = And(starts, words_of(7));
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_NEON
  first = first << shifts;
  second = second << shifts;
#else
  // The others cannot shift by lane, but can multiply.
  const Words factors = And(look_up(LoadDup128(kU8, kPowersOfTwo.data()), shifts), words_of(0xFF));
  first = first * factors;
  second = second * factors;
#endif
  const auto both = OddEven(BitCast(kI16, first), BitCast(kI16, ShiftRight<16>(second)));
  const auto bits_in_byte =
      SaturatedSub(BitCast(kU8, And(shapes, nibbles)), BitCast(kU8, words_of(0x00080008)));
  return And(BitCast(kU32, both), look_up(LoadDup128(kU8, kTopBits.data()), bits_in_byte));
}

/// Each lane's two bends, each at the top of its half. `bends` holds them in each of four bytes.
HWY_INLINE Words unpack_bends(Words bends) {
  const auto shifted = OddEven(BitCast(kI16, bends), BitCast(kI16, ShiftLeft<4>(bends)));
  return And(BitCast(kU32, shifted), words_of(0xF000F000));
}

/// Writes or adds the values of `count` channels from `first` on to `out`, and up to seven more
/// that mean nothing.
template <bool kAdd>
HWY_INLINE void read_tap(const ClipData& clip, std::size_t page, const Tap& tap, std::size_t first,
                         std::size_t count, float* HWY_RESTRICT out) {
  const Chunk chunk = find_chunk(clip, clip.pages[page], tap.at);
  const std::uint8_t* const units = clip.pages[page].units;
  const std::uint8_t* const bends = chunk.curves + clip.pages[page].channel_count;
  const std::uint8_t* const all_lines = bends + clip.pages[page].channel_count;
  const std::uint8_t* const next_row = chunk.row + tap.next * chunk.row_bytes;
  constexpr hn::Rebind<std::uint8_t, decltype(kU32)> kByteForLane;
  constexpr hn::Rebind<std::int8_t, decltype(kI16)> kByteForHalf;
  const Words row_weights = words_of(tap.row_weights);
  const Words line_weights = words_of(tap.line_weights);
  const Words bend_weights = words_of(tap.bend_weights);

  std::size_t bit = first_bit_of(chunk, first);
  for (std::size_t group = first; group < first + count; group += kLanes, out += kLanes) {
    // One multiplication sums the widths up to each lane.
    const std::uint64_t widths = load_widths(chunk.curves + group);
    const std::uint64_t ends = (widths + bit % 8) * kEveryByte;
    const auto all_starts = Set(kU64, ends - widths);
    const auto all_shapes = LoadDup128(kU8, chunk.curves + group);
    const auto all_bends = LoadDup128(kU8, bends + group);
    const std::size_t byte = bit / 8;
    bit = byte * 8 + (ends >> 56U);

    for (std::size_t lane = 0; lane < kLanes; lane += kWidth) {
      const auto spread = Load(kU8, kSpreadBytes.data() + 4 * lane);
      const Words shapes = look_up(all_shapes, spread);
      const Words residuals =
          unpack_residuals(chunk.row + byte, next_row + byte, look_up(all_starts, spread), shapes);
      const Words detail = multiply_add(residuals, row_weights) +
                           multiply_add(unpack_bends(look_up(all_bends, spread)), bend_weights);
      const auto* lines = reinterpret_cast<const std::int8_t*>(all_lines + 2 * (group + lane));
      const Words line = multiply_add(PromoteTo(kI16, LoadU(kByteForHalf, lines)), line_weights);

      const Words code = PromoteTo(kU32, LoadU(kByteForLane, units + group + lane));
      const Words line_factor = ShiftLeft<kCodeShift>(code) + words_of(kLineBias);
      const Words range = And(ShiftRight<6>(shapes), words_of(0xFU << (kCodeShift + 1)));
      const Words detail_factor = line_factor + range + words_of(kDetailBias);
      Floats value = to_floats(line) * BitCast(kF32, line_factor) +
                     to_floats(detail) * BitCast(kF32, detail_factor);
      if constexpr (kAdd) value = LoadU(kF32, out + lane) + value;
      StoreU(value, kF32, out + lane);
    }
  }
}

/// Out of line, since few times lie between two segments.
HWY_NOINLINE HWY_FLATTEN void add_second_tap(const ClipData& clip, std::size_t page,
                                             RowPoint crossing, std::size_t first,
                                             std::size_t count, float* out) {
  read_tap<true>(clip, page, second_tap(clip, crossing), first, count, out);
}

/// Room for every channel of a page, and for the vectors that reach past the last.
struct alignas(32) ChannelValues {
  std::array<float, kPageValues + 2 * kLanes> values;
};

HWY_INLINE void read_channels(const ClipData& clip, std::size_t page, const Location& location,
                              std::size_t first, std::size_t count, float* out) {
  if (count == 0) return;
  read_tap<false>(clip, page, location.first, first, count, out);
  if (HWY_UNLIKELY(location.crossing.weight != 0))
    add_second_tap(clip, page, location.crossing, first, count, out);
}
