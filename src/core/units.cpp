#include "tarsus/core/units.hpp"
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <optional>
#include "tarsus/core/text.hpp"

#include "tarsus/core/messages.hpp"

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

namespace {

struct NamedUnit {
  /// In lower case, without spaces, dots or dashes.
  std::string_view name;
  double size;
};

std::string_view without_outer_spaces(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

Result<double> parse_with_units(std::string_view text, std::initializer_list<NamedUnit> units,
                                const char* kind) {
  std::string_view rest = without_outer_spaces(text);
  const double sign = rest.starts_with('-') ? -1 : 1;
  if (rest.starts_with('-') || rest.starts_with('+')) rest.remove_prefix(1);

  // No unit begins with an e, and a number without one is its own length in metres.
  const std::size_t digits = std::min(rest.find_first_not_of("0123456789.eE+-"), rest.size());
  const Result<double> number = parse_length(rest.substr(0, digits));
  std::string unit(rest.substr(digits));
  std::erase_if(unit, [](char c) { return c == ' ' || c == '.' || c == '-' || c == '*'; });
  if (number && unit.empty()) return sign * *number;
  for (const NamedUnit& known : units) {
    if (number && detail::equals_ignoring_case(unit, known.name)) {
      if (const double value = sign * *number * known.size; std::isfinite(value)) return value;
    }
  }
  return failure(ErrorCode::kInvalidArgument, "'" + std::string(text) + "' is not " + kind);
}

std::string rounded_text(double value) {
  std::array<char, 32> text{};
  char* const end = text.data() + text.size();
  const bool whole = std::abs(value) >= 999.5 && std::abs(value) < 1e9;
  const auto written = whole ? std::to_chars(text.data(), end, value, std::chars_format::fixed, 0)
                             : std::to_chars(text.data(), end, std::abs(value) < 1e-9 ? 0 : value,
                                             std::chars_format::general, 3);
  return {text.data(), written.ptr};
}

}  // namespace

Result<double> parse_number(std::string_view text) {
  return parse_with_units(text, {}, "a number");
}

Result<double> parse_offset(std::string_view text) {
  return parse_with_units(text,
                          {{"mm", 1e-3}, {"cm", 1e-2}, {"m", 1}, {"in", 0.0254}, {"ft", 0.3048}},
                          "a length, such as 12mm, -3cm, 0.1m or 2in");
}

Result<double> parse_angle(std::string_view text) {
  return parse_with_units(text,
                          {{"deg", kDegree}, {"degrees", kDegree}, {"°", kDegree}, {"rad", 1}},
                          "an angle, such as 30deg or 0.5rad");
}

Result<double> parse_speed(std::string_view text) {
  return parse_with_units(
      text, {{"m/s", 1}, {"cm/s", 1e-2}, {"mm/s", 1e-3}, {"in/s", 0.0254}, {"km/h", 1 / 3.6}},
      "a speed, such as 0.1m/s, 5cm/s or 80mm/s");
}

Result<double> parse_turn_rate(std::string_view text) {
  constexpr const char* kKind = "a rate of turn, such as 20deg/s, 0.3rad/s, 55rpm or 0.17s/60deg";
  Result<double> rate = parse_with_units(
      text, {{"deg/s", kDegree}, {"°/s", kDegree}, {"rad/s", 1}, {"rpm", kPi / 30}}, kKind);
  if (rate) return rate;
  const Result<double> seconds = parse_with_units(text, {{"s/60deg", 1}, {"s/60°", 1}}, kKind);
  if (seconds && *seconds > 1e-9) return 60 * kDegree / *seconds;
  return rate;
}

Result<double> parse_mass(std::string_view text) {
  return parse_with_units(text,
                          {{"g", 1e-3}, {"kg", 1}, {"oz", 0.028349523125}, {"lb", 0.45359237}},
                          "a mass, such as 55g or 1.2kg");
}

Result<double> parse_torque(std::string_view text) {
  return parse_with_units(
      text, {{"nm", 1}, {"kgcm", 0.0980665}, {"kgfcm", 0.0980665}, {"ozin", 0.00706155181423}},
      "a torque, such as 1.5Nm, 11kgcm or 150ozin");
}

std::string detail::decimals(double value, int places) {
  std::array<char, 336> digits{};
  const auto written = std::to_chars(digits.data(), digits.data() + digits.size(), value,
                                     std::chars_format::fixed, places);
  std::string text(digits.data(), written.ptr);
  while (places > 0 && text.ends_with('0')) text.pop_back();
  if (text.ends_with('.')) text.pop_back();
  return text == "-0" ? "0" : text;
}

std::string format_millimetres(double metres) { return rounded_text(metres * 1000) + " mm"; }

std::string format_degrees(double radians) { return rounded_text(radians / kDegree) + " deg"; }

}  // namespace tarsus
