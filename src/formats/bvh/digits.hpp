#pragma once

#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace tarsus::bvh {

/// Writes numbers to a fixed count of decimals, without the zeros that say nothing. It goes through
/// an integer, which is several times as fast as to_chars of a double.
class Digits {
 public:
  /// The most characters that a number takes.
  static constexpr std::size_t kLongest = 32;

  /// Requires from 1 to 12.
  explicit Digits(int places) : places_(places) {
    for (int i = 0; i < places; ++i) one_ *= 10;
  }

  /// Returns the end of the text. Requires a finite number, and room for kLongest characters.
  char* write(double value, char* out) const noexcept {
    const double scaled = std::abs(value) * static_cast<double>(one_) + 0.5;
    if (scaled >= 1e18) return std::to_chars(out, out + kLongest, value).ptr;
    const auto units = static_cast<std::uint64_t>(scaled);
    if (value < 0 && units > 0) *out++ = '-';
    char* const point = std::to_chars(out, out + kLongest - 1, units / one_).ptr;
    if (units % one_ == 0) return point;
    // The leading 1 keeps the zeros after it, and then gives way to the point.
    char* end = std::to_chars(point, point + places_ + 1, one_ + units % one_).ptr;
    *point = '.';
    while (end[-1] == '0') --end;
    return end;
  }

 private:
  int places_;
  std::uint64_t one_ = 1;
};

}  // namespace tarsus::bvh
