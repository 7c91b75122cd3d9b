#include "numbers.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "core/newer_cpu.hpp"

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
  for (std::size_t i = 0; i < 64; i += 8) {
    const std::uint64_t tops = (eight_at(first + i) - 0x21 * kEachByte) & kTopBits;
    gaps |= (tops * 0x0002040810204081) >> 56 << i;
  }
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
  digits = 10000 * (digits & 0xFFFF) + (digits >> 32);
  // Vectors have no conversion from 64 bits.
  return std::bit_cast<double>(digits | std::bit_cast<std::uint64_t>(0x1p52)) - 0x1p52;
}

/// Reads those of up to eight characters after any minus. `faults` is not 0 for the others.
void read_short_words(const Words& words, char mark, std::span<double> out,
                      std::array<std::uint64_t, kWordsAtOnce>& faults) noexcept {
  const std::uint64_t marks = static_cast<std::uint8_t>(mark ^ '0') * kEachByte;
  const std::size_t count = words.count;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t length = words.lengths[i] - words.signs[i];
    const std::uint64_t unused = (64 - 8 * length) & 63;
    const std::uint64_t digits = (words.last_eights[i] ^ '0' * kEachByte) >> unused << unused;

    // The lowest bit of each byte that is no digit. There may be one: the mark.
    const std::uint64_t point = (((digits + 0x76 * kEachByte) | digits) & kTopBits) >> 7;
    const std::uint64_t at_point = (point << 8) - point;
    const std::uint64_t is_whole = (point - 1) >> 63;
    faults[i] = (point & (point - 1)) | ((digits ^ marks) & at_point) | (length - 1) >> 3 |
                (length - 2 + is_whole) >> 63;

    // The digits before the mark move up into its place, where a 1 is the power of ten.
    const std::uint64_t before = digits & (point - 1) & (is_whole - 1);
    const double size =
        joined(((digits & ~at_point) ^ before) | before << 8) / joined(point | is_whole << 56);
    out[i] = std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) | words.signs[i] << 63);
  }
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
    if (faults[count] == 0) continue;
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
