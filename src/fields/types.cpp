#include "tarsus/fields/types.hpp"

#include <array>
#include <cmath>
#include <initializer_list>
#include <limits>

#include "tarsus/core/paths.hpp"
#include "tarsus/core/text.hpp"
#include "tarsus/core/units.hpp"

namespace tarsus {
namespace {

using Kind = Value::Kind;

tl::unexpected<Error> refusal(std::string cause) {
  return failure(ErrorCode::kInvalidArgument, std::move(cause));
}

tl::unexpected<Error> wrong_kind(const char* wanted, const Value& value) {
  return refusal(std::string("must be ") + wanted + ", not " + Value::name_of(value.kind));
}

template <class T>
Value as_it_is(const T& value, Spelling /*spelling*/) {
  return value;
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
Result<double> parse_suffixed(std::string_view text, std::initializer_list<Suffix> suffixes,
                              const char* kind) {
  const std::string_view bare = trimmed(text);
  for (const auto& [suffix, divisor] : suffixes) {
    if (!bare.ends_with(suffix)) continue;
    const Result<double> number = parse_number(bare.substr(0, bare.size() - suffix.size()));
    if (number) return *number / divisor;
  }
  if (const Result<double> number = parse_number(bare)) return number;
  return refusal("'" + std::string(text) + "' is not " + kind);
}

/// The type, but only of values that pass a check.
template <class T, class Check>
Type<T> checked(const Type<T>& type, Check check) {
  return {type.shape,
          [read = type.read, check](const Value& value, Reading& reading) -> Result<T> {
            Result<T> given = read(value, reading);
            return given ? check(*given, value, reading) : given;
          },
          type.write};
}

bool lacks_unit(const Value& value) { return value.is_number() || parse_number(value.text); }

template <class Whole>
Type<Whole> whole(double least) {
  const auto read = [least](const Value& value, Reading& reading) -> Result<Whole> {
    const Result<double> given = types::number().read(value, reading);
    if (!given || *given != std::floor(*given)) return refusal("must be a whole number");
    if (*given < least) return refusal(least == 1 ? "must be more than 0" : "cannot be so small");
    if (*given > std::min(static_cast<double>(std::numeric_limits<Whole>::max()), 0x1p53))
      return refusal("cannot be so large");
    return static_cast<Whole>(*given);
  };
  return {{.kind = Shape::Kind::kInteger, .placeholder = "N"}, read, as_it_is<Whole>};
}

/// The same as items_in(), or the words of a text.
std::vector<Value> elements_of(const Value& value) {
  if (value.kind != Kind::kText) return types::items_in(value);
  std::vector<Value> words;
  for (std::size_t at = 0, end = 0; end != std::string::npos; at = end + 1) {
    end = value.text.find_first_of(",:", at);
    words.emplace_back(value.text.substr(at, end - at));
  }
  return words;
}

}  // namespace

Field live_field(std::string_view name, Shape::Kind kind, std::string_view unit,
                 std::span<const double> numbers, std::string_view help) {
  const auto get = [kind, numbers](Spelling /*spelling*/) -> Value {
    if (kind == Shape::Kind::kBoolean) return numbers[0] != 0;
    if (kind == Shape::Kind::kNumber) return numbers[0];
    if (kind == Shape::Kind::kData)
      return Value::data(Value::Element::kFloat64, std::as_bytes(numbers));
    return numbers[0] < 0 ? Value() : Value(static_cast<int>(numbers[0]));
  };
  const Shape shape{.kind = kind,
                    .unit = unit,
                    .element = Value::Element::kFloat64,
                    .is_optional = kind == Shape::Kind::kInteger};
  return {.name = name, .shape = shape, .help = help, .get = get, .live = numbers};
}

namespace types {

Type<bool> boolean() {
  const auto read = [](const Value& value, Reading& /*reading*/) -> Result<bool> {
    if (value.kind != Kind::kBoolean) return wrong_kind("true or false", value);
    return value.integer != 0;
  };
  return {{.kind = Shape::Kind::kBoolean}, read, as_it_is<bool>};
}

Type<std::string> text(std::string_view placeholder) {
  const auto read = [](const Value& value, Reading& /*reading*/) -> Result<std::string> {
    if (value.kind != Kind::kText) return wrong_kind("text in quotes", value);
    return value.text;
  };
  return {{.kind = Shape::Kind::kText, .placeholder = placeholder}, read, as_it_is<std::string>};
}

Type<std::string> file(std::string_view placeholder) {
  Type<std::string> type = checked(
      text(placeholder),
      [](const std::string& name, const Value&, const Reading& reading) -> Result<std::string> {
        if (name.empty()) return refusal("the file name is empty");
        return reading.file.empty() ? name : joined(folder_of(reading.file), name);
      });
  type.shape.kind = Shape::Kind::kFile;
  return type;
}

Type<std::string> message() {
  Type<std::string> type = text();
  type.write = [](const std::string& words, Spelling spelling) { return respell(words, spelling); };
  return type;
}

Type<double> real(std::string_view unit) {
  const auto read = [](const Value& value, Reading& /*reading*/) -> Result<double> {
    if (!value.is_number()) return wrong_kind("a number", value);
    return value.number;
  };
  return {{.unit = unit}, read, as_it_is<double>};
}

Type<int> integer() { return whole<int>(std::numeric_limits<int>::min()); }
Type<std::size_t> size() { return whole<std::size_t>(0); }
Type<std::size_t> count() { return whole<std::size_t>(1); }

Type<double> quantity(std::string_view unit, std::string_view placeholder,
                      Result<double> (*parse)(std::string_view)) {
  const auto read = [parse](const Value& value, Reading& /*reading*/) -> Result<double> {
    if (value.kind == Kind::kText) return parse(value.text);
    if (!value.is_number()) return wrong_kind("a number", value);
    if (!std::isfinite(value.number)) return refusal("must be finite");
    return value.number;
  };
  return {{.unit = unit, .placeholder = placeholder}, read, as_it_is<double>};
}

Type<double> number() { return quantity({}, "NUMBER", parse_number); }
Type<double> offset() { return quantity("metres", "LENGTH", parse_offset); }
Type<double> speed() { return quantity("metres a second", "SPEED", parse_speed); }
Type<double> yaw_rate() { return quantity("radians a second", "RATE", parse_turn_rate); }
Type<double> length() { return positive(quantity("metres", "LENGTH", parse_length)); }

Type<double> seconds() {
  return quantity("seconds", "TIME", [](std::string_view words) {
    return parse_suffixed(words, {{"s", 1}, {"ms", 1000}}, "a time, such as 0.25, 0.25s or 250ms");
  });
}

Type<double> hertz() {
  const Type<double> rate = positive(quantity("hertz", "HZ", [](std::string_view words) {
    return parse_suffixed(words, {{"Hz", 1}, {"fps", 1}}, "a rate, such as 30, 30Hz or 30fps");
  }));
  return checked(rate, [](double given, const Value& value, const Reading&) -> Result<double> {
    if (given >= 1 || !lacks_unit(value)) return given;
    return refusal("it counts frames a second, so less than 1 needs its unit, as in \"0.5Hz\"");
  });
}

Type<double> angle(double most) {
  return checked(quantity("radians", "ANGLE", parse_angle),
                 [most](double radians, const Value&, const Reading&) -> Result<double> {
                   if (std::abs(radians) <= most + 1e-4) return radians;
                   return refusal("it is more than " + format_degrees(most) +
                                  ". A number alone is in radians; write 10deg for degrees");
                 });
}

Type<double> positive(const Type<double>& type) {
  return checked(type, [](double given, const Value&, const Reading&) -> Result<double> {
    if (given > 0) return given;
    return refusal("must be more than 0");
  });
}

Type<double> error_bound() {
  return checked(length(),
                 [](double metres, const Value& value, const Reading& reading) -> Result<double> {
                   if (!lacks_unit(value) || metres < (reading.file.empty() ? 0.1 : 0.01))
                     return metres;
                   return refusal("so large an error needs its unit, as in \"0.1mm\"");
                 });
}

Type<std::vector<double>> several(const Type<double>& each, std::size_t width,
                                  std::string_view placeholder) {
  Shape shape = each.shape;
  shape.width = width;
  if (!shape.placeholder.empty()) shape.placeholder = placeholder;
  const auto read = [read_one = each.read, width](const Value& value,
                                                  Reading& reading) -> Result<std::vector<double>> {
    const std::vector<Value> elements = elements_of(value);
    if (elements.size() != width) {
      return refusal("must be " + std::to_string(width) + " values, not " +
                     std::to_string(elements.size()));
    }
    std::vector<double> all;
    for (const Value& element : elements) {
      const Result<double> one = read_one(element, reading);
      if (!one) return failure(one.error());
      all.push_back(*one);
    }
    return all;
  };
  return {shape, read,
          [](const std::vector<double>& all, Spelling /*spelling*/) { return Value::array(all); }};
}

Type<Vec3d> triple(const Type<double>& each, std::string_view placeholder) {
  return converted<Vec3d>(
      several(each, 3, placeholder),
      [](const std::vector<double>& v) { return Vec3d{v[0], v[1], v[2]}; },
      [](Vec3d v) { return std::vector{v.x, v.y, v.z}; });
}

Type<Quatd> quaternion() {
  return converted<Quatd>(
      several(real(), 4),
      [](const std::vector<double>& v) { return normalized(Quatd{v[0], v[1], v[2], v[3]}); },
      [](Quatd q) { return std::vector{q.x, q.y, q.z, q.w}; });
}

Type<std::size_t> choice_index(std::vector<std::string_view> choices) {
  const auto read = [choices](const Value& value, Reading& /*reading*/) -> Result<std::size_t> {
    std::string all;
    for (std::size_t i = 0; i < choices.size(); ++i) {
      if (value.kind == Kind::kText && detail::equals_ignoring_case(value.text, choices[i]))
        return i;
      if (i > 0) all += i + 1 < choices.size() ? ", " : " or ";
      all += choices[i];
    }
    return refusal("must be " + all);
  };
  const auto write = [choices](std::size_t index, Spelling /*spelling*/) { return choices[index]; };
  return {{.kind = Shape::Kind::kText, .choices = std::move(choices)}, read, write};
}

Type<ErrorCode> error_code() {
  return choice<ErrorCode>(
      {"io", "bad-input", "unsupported", "limit", "invalid-argument", "no-solution"});
}

std::vector<Value> items_in(const Value& value) {
  if (value.kind == Kind::kArray) return value.children;
  if (value.kind != Kind::kData || value.element != Value::Element::kFloat64) return {value};
  std::vector<Value> numbers;
  for (std::size_t at = 0; at + sizeof(double) <= value.text.size(); at += sizeof(double)) {
    double number = 0;
    std::memcpy(&number, &value.text[at], sizeof number);
    numbers.emplace_back(number);
  }
  return numbers;
}

}  // namespace types
}  // namespace tarsus
