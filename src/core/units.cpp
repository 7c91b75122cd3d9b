#include "core/units.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>

namespace tarsus {
namespace {

// digits * 10^exponent. Kept apart until the end, so that `0.1mm` rounds once, to exactly 1e-4.
struct Decimal {
  double digits = 0;
  int exponent = 0;
};

struct Unit {
  std::string_view name;
  Decimal metres;
};

constexpr std::array<Unit, 8> kUnits{{{"", {1, 0}},
                                      {"um", {1, -6}},
                                      {"mm", {1, -3}},
                                      {"cm", {1, -2}},
                                      {"m", {1, 0}},
                                      {"km", {1, 3}},
                                      {"in", {254, -4}},
                                      {"ft", {3048, -4}}}};

// Beyond the range of a double, and far from that of an int.
constexpr int kHugeExponent = 10000;

bool take(std::string_view& text, char wanted) {
  if (!text.starts_with(wanted)) return false;
  text.remove_prefix(1);
  return true;
}

// Appends the leading digits of `text` to `number`, and returns how many there were.
int take_digits(std::string_view& text, double& number) {
  int count = 0;
  for (; count < kHugeExponent && !text.empty() && text[0] >= '0' && text[0] <= '9'; ++count) {
    number = number * 10 + (text[0] - '0');
    text.remove_prefix(1);
  }
  return count;
}

// By hand, because strtod obeys the locale and libc++ has no from_chars for doubles.
std::optional<Decimal> take_decimal(std::string_view& text) {
  Decimal number;
  const int whole = take_digits(text, number.digits);
  const int fraction = take(text, '.') ? take_digits(text, number.digits) : 0;
  if (whole + fraction == 0) return std::nullopt;
  number.exponent = -fraction;
  if (take(text, 'e') || take(text, 'E')) {
    const bool negative = !take(text, '+') && take(text, '-');
    double power = 0;
    if (take_digits(text, power) == 0) return std::nullopt;
    number.exponent +=
        (negative ? -1 : 1) * static_cast<int>(std::min<double>(power, kHugeExponent));
  }
  return number;
}

double to_double(Decimal number) {
  double power = 1;
  for (int i = 0; i < std::abs(number.exponent); ++i) power *= 10;
  return number.exponent < 0 ? number.digits / power : number.digits * power;
}

std::string three_digits(double value) {
  std::array<char, 16> text{};
  const auto written =
      std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::general, 3);
  return {text.data(), written.ptr};
}

}  // namespace

Result<double> parse_length(std::string_view text) {
  const auto refuse = [text](const char* reason) {
    return failure(ErrorCode::kInvalidArgument,
                   "'" + std::string(text) + "' is not a length: " + reason);
  };
  if (text.starts_with('-')) return refuse("it is negative");

  std::string_view rest = text;
  const bool unit_alone = !text.empty() && text[0] >= 'a' && text[0] <= 'z';
  const std::optional<Decimal> number = unit_alone ? Decimal{1, 0} : take_decimal(rest);
  if (rest.size() > 1) take(rest, ' ');
  const auto unit = std::ranges::find(kUnits, rest, &Unit::name);
  if (!number || unit == kUnits.end()) {
    return refuse("write a number and one of um, mm, cm, m, km, in and ft, as in 0.1mm");
  }

  const double metres =
      to_double({number->digits * unit->metres.digits, number->exponent + unit->metres.exponent});
  if (!std::isfinite(metres)) return refuse("it is too large");
  return metres;
}

std::string format_length(double metres) {
  // Each limit is where three digits round up to the next unit.
  const double size = std::abs(metres);
  if (size < 0.009995) return three_digits(metres * 1000) + " mm";
  if (size < 0.9995) return three_digits(metres * 100) + " cm";
  if (size >= 999.5) return three_digits(metres / 1000) + " km";
  return three_digits(metres) + " m";
}

}  // namespace tarsus
