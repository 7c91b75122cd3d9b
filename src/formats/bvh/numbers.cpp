#include "formats/bvh/steps.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "tarsus/core/cpu_dispatch.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

// Nearly all of a file is words such as -12.3456. Their places are found first. Then each is read
// from one integer of its last eight characters, without a branch, so that compilers do several at
// once. One division of exact numbers rounds correctly, so the bits are those of fast_float, which
// reads all other words.

namespace tarsus::bvh {
namespace {

constexpr std::uint64_t kEachByte = 0x0101010101010101;
constexpr std::uint64_t kTopBits = 0x80 * kEachByte;
constexpr std::size_t kWordsAtOnce = 128;

struct Words {
  std::size_t count = 0;
  std::array<const char*, kWordsAtOnce> starts;
  std::array<std::uint64_t, kWordsAtOnce> lengths;
  /// 1 if it starts with a minus.
  std::array<std::uint64_t, kWordsAtOnce> signs;
  std::array<std::uint64_t, kWordsAtOnce> last_eights;
};

std::uint64_t eight_at(const char* first) noexcept {
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t characters = 0;
  std::memcpy(&characters, first, sizeof characters);
  return characters;
}

/// A bit for each of 64 characters, set at least for those up to the space.
std::uint64_t gaps_at(const char* first) noexcept {
  std::uint64_t gaps = 0;
#ifdef __SSE2__
  for (std::size_t i = 0; i < 64; i += 16) {
    const __m128i sixteen = _mm_loadu_si128(reinterpret_cast<const __m128i*>(first + i));
    const int tops = _mm_movemask_epi8(_mm_cmplt_epi8(sixteen, _mm_set1_epi8(0x21)));
    gaps |= static_cast<std::uint64_t>(tops) << i;
  }
#else
  for (std::size_t i = 0; i < 64; i += 8) {
    const std::uint64_t tops = (eight_at(first + i) - 0x21 * kEachByte) & kTopBits;
    gaps |= (tops * 0x0002040810204081) >> 56 << i;
  }
#endif
  return gaps;
}

void find_words(std::string_view text, std::size_t most, Words& words) noexcept {
  const char* start = text.data();
  std::size_t count = 0;
  for (bool goes_on = true; goes_on && text.size() >= 64; text.remove_prefix(64)) {
    for (std::uint64_t gaps = gaps_at(text.data()); goes_on && gaps != 0; gaps &= gaps - 1) {
      const char* const end = text.data() + std::countr_zero(gaps);
      goes_on = *end == ' ' || *end == '\t';
      if (end > start && (goes_on || *end == '\n' || *end == '\r')) {
        words.starts[count] = start;
        words.lengths[count] = static_cast<std::uint64_t>(end - start);
        words.signs[count] = *start == '-' ? 1 : 0;
        words.last_eights[count] = eight_at(end - 8);
        goes_on = ++count < most && goes_on;
      }
      start = end + 1;
    }
  }
  words.count = count;
}

/// The number that has a byte for each of its eight digits.
double joined(std::uint64_t digits) noexcept {
  digits = (10 * digits + (digits >> 8)) & 0x00FF00FF00FF00FF;
  digits = (100 * digits + (digits >> 16)) & 0x0000FFFF0000FFFF;
  // Vectors have neither a product nor a conversion of 64 bits.
  const auto to_double = [](std::uint64_t small) {
    return std::bit_cast<double>(small | std::bit_cast<std::uint64_t>(0x1p52)) - 0x1p52;
  };
  return 10000 * to_double(digits & 0xFFFF) + to_double(digits >> 32);
}

/// Ten to the number of bytes above the one that is set, if any is.
double power_at(std::uint64_t point) noexcept {
  const auto if_in = [&](std::uint64_t bytes, double factor) {
    const std::uint64_t is_in = (point & bytes) != 0 ? ~std::uint64_t{0} : 0;
    const auto one = std::bit_cast<std::uint64_t>(1.0);
    return std::bit_cast<double>(one ^ (is_in & (one ^ std::bit_cast<std::uint64_t>(factor))));
  };
  return if_in(0x00000000FFFFFFFF, 1e4) * if_in(0x0000FFFF0000FFFF, 100) *
         if_in(0x00FF00FF00FF00FF, 10);
}

/// A word's size as a quotient of exact numbers, if `fault` is 0.
struct Quotient {
  double digits;
  double power_of_ten;
  std::uint64_t fault;
};

/// Reads up to eight digits and one mark, which end with `last_eight`.
inline Quotient read_digits(std::uint64_t last_eight, std::uint64_t length, char mark) noexcept {
  const std::uint64_t marks = static_cast<std::uint8_t>(mark ^ '0') * kEachByte;
  const std::uint64_t unused = (64 - 8 * length) & 63;
  const std::uint64_t digits = (last_eight ^ '0' * kEachByte) >> unused << unused;

  // The lowest bit of each byte that is no digit. There may be one: the mark.
  const std::uint64_t point = (((digits + 0x76 * kEachByte) | digits) & kTopBits) >> 7;
  const std::uint64_t at_point = (point << 8) - point;
  const std::uint64_t is_whole = (point - 1) >> 63;

  // The digits before the mark move up into its place.
  const std::uint64_t before = digits & (point - 1) & (is_whole - 1);
  return {joined(((digits & ~at_point) ^ before) | before << 8), power_at(point),
          (point & (point - 1)) | ((digits ^ marks) & at_point) | (length - 1) >> 3 |
              (length - 2 + is_whole) >> 63};
}

inline double with_sign(double size, std::uint64_t sign) noexcept {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) | sign << 63);
}

/// Reads those of up to eight characters after any minus. `faults` is not 0 for the others.
void read_short_words(const Words& words, char mark, std::span<double> out,
                      std::array<std::uint64_t, kWordsAtOnce>& faults) noexcept {
  const std::size_t count = words.count;
  for (std::size_t i = 0; i < count; ++i) {
    const Quotient size =
        read_digits(words.last_eights[i], words.lengths[i] - words.signs[i], mark);
    faults[i] = size.fault;
    out[i] = with_sign(size.digits / size.power_of_ten, words.signs[i]);
  }
}

/// Reads a short word that goes on as 2.48481e-14 does, which is how many programs round off a
/// zero.
bool read_tiny_word(const Words& words, std::size_t i, char mark, double& out) noexcept {
  constexpr std::array kPowers{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,
                               1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19};
  constexpr double kLargestExactPower = 1e22;
  const char* const tail = words.starts[i] + words.lengths[i] - 4;
  const auto tens = static_cast<std::size_t>(tail[2] - '0');
  const auto ones = static_cast<std::size_t>(tail[3] - '0');
  if (words.lengths[i] < 6 || tail[0] != 'e' || tail[1] != '-' || tens > 1 || ones > 9)
    return false;
  const Quotient size =
      read_digits(eight_at(tail - 8), words.lengths[i] - words.signs[i] - 4, mark);
  const double power = size.power_of_ten * kPowers[10 * tens + ones];
  out = with_sign(size.digits / power, words.signs[i]);
  return size.fault == 0 && power <= kLargestExactPower;
}

}  // namespace

std::optional<double> number_in(std::string_view word, char mark) noexcept {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  const char* const last = word.data() + word.size();
  double value = 0;
  const auto [end, error] = fast_float::from_chars_advanced(
      word.data(), last, value, fast_float::parse_options(fast_float::chars_format::general, mark));
  if (error != std::errc() || end != last || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::size_t take_numbers(std::string_view& text, char mark, std::span<double> out) noexcept {
  if (out.empty()) return 0;
  Words words;
  std::array<std::uint64_t, kWordsAtOnce> faults;
  detail::run_for_this_cpu([&] {
    find_words(text, std::min(out.size(), kWordsAtOnce), words);
    read_short_words(words, mark, out, faults);
  });

  std::size_t count = 0;
  for (; count < words.count; ++count) {
    if (faults[count] == 0 || read_tiny_word(words, count, mark, out[count])) continue;
    const std::optional<double> value =
        number_in({words.starts[count], static_cast<std::size_t>(words.lengths[count])}, mark);
    if (!value) break;
    out[count] = *value;
  }
  if (count > 0) {
    const char* const end = words.starts[count - 1] + words.lengths[count - 1];
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  }
  return count;
}

}  // namespace tarsus::bvh
