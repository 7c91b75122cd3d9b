#include "values.hpp"

#include <charconv>
#include <cmath>
#include <initializer_list>
#include <system_error>

#include "tarsus/core/units.hpp"

namespace tarsus::cli::values {
namespace {

template <class Number>
Result<Number> parse_number(std::string_view text, const char* kind) {
  Number number{};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error == std::errc() && stop == end && std::isfinite(static_cast<double>(number))) {
    return number;
  }
  return failure(ErrorCode::kInvalidArgument, "'" + std::string(text) + "' is not " + kind);
}

std::string_view trimmed(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

struct Suffix {
  std::string_view text;
  double divisor;
};

/// A number, with or without spaces and one of the suffixes.
Result<double> parse_quantity(std::string_view text, std::initializer_list<Suffix> suffixes,
                              const char* kind) {
  const std::string_view bare = trimmed(text);
  for (const auto& [suffix, divisor] : suffixes) {
    if (!bare.ends_with(suffix)) continue;
    const auto number =
        parse_number<double>(trimmed(bare.substr(0, bare.size() - suffix.size())), kind);
    if (number) return *number / divisor;
  }
  return parse_number<double>(bare, kind);
}

template <class Number>
Result<Number> above_zero(Result<Number> number) {
  if (number && *number <= 0) return failure(ErrorCode::kInvalidArgument, "must be more than 0");
  return number;
}

}  // namespace

Result<double> number(std::string_view text) { return parse_number<double>(text, "a number"); }

Result<double> length(std::string_view text) { return above_zero(parse_length(text)); }

Result<double> amount(std::string_view text) { return above_zero(number(text)); }

Result<std::size_t> count(std::string_view text) {
  return above_zero(parse_number<std::size_t>(text, "a whole number"));
}

Result<std::string> verbatim(std::string_view text) { return std::string(text); }

Result<std::string> file_name(std::string_view text) {
  if (text.empty()) return failure(ErrorCode::kInvalidArgument, "the file name is empty");
  return std::string(text);
}

Result<double> seconds(std::string_view text) {
  return parse_quantity(text, {{"s", 1}, {"ms", 1000}}, "a time, such as 0.25, 0.25s or 250ms");
}

Result<double> hertz(std::string_view text) {
  return above_zero(
      parse_quantity(text, {{"Hz", 1}, {"fps", 1}}, "a rate, such as 30, 30Hz or 30fps"));
}

}  // namespace tarsus::cli::values
