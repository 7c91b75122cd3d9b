#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tarsus/fields/fields.hpp"

// The types of fields. A quantity is a finite number in SI units, or a text with its unit.

namespace tarsus::types {

[[nodiscard]] Type<bool> boolean();
[[nodiscard]] Type<std::string> text(std::string_view placeholder = "NAME");
/// A name among a job's Files. In a file, it counts from that file's folder.
[[nodiscard]] Type<std::string> file(std::string_view placeholder = "FILE");
/// A note or an error, whose marked names are respelt.
[[nodiscard]] Type<std::string> message();

/// Any number, also an infinite one, and never a text.
[[nodiscard]] Type<double> real(std::string_view unit = {});
[[nodiscard]] Type<int> integer();
/// A whole number from 0 up.
[[nodiscard]] Type<std::size_t> size();

/// A number, or a text that `parse` reads.
[[nodiscard]] Type<double> quantity(std::string_view unit, std::string_view placeholder,
                                    Result<double> (*parse)(std::string_view));
[[nodiscard]] Type<double> number();
[[nodiscard]] Type<double> seconds();
/// A length that may be negative.
[[nodiscard]] Type<double> offset();
[[nodiscard]] Type<double> speed();
[[nodiscard]] Type<double> yaw_rate();
/// An angle of at most so many radians either way: more is surely degrees without their unit.
[[nodiscard]] Type<double> angle(double most);

// These must be more than 0.
[[nodiscard]] Type<double> positive(const Type<double>& type = number());
[[nodiscard]] Type<std::size_t> count();
[[nodiscard]] Type<double> length();
[[nodiscard]] Type<double> hertz();
/// A length. From 10 cm, or in a file from 1 cm, it needs its unit: a bare 1 is seldom a metre.
[[nodiscard]] Type<double> error_bound();

/// So many of a quantity: a list, or a text with commas or colons between.
[[nodiscard]] Type<std::vector<double>> several(const Type<double>& each, std::size_t width,
                                                std::string_view placeholder = {});
[[nodiscard]] Type<Vec3d> triple(const Type<double>& each, std::string_view placeholder = "X,Y,Z");
/// x, y, z and w.
[[nodiscard]] Type<Quatd> quaternion();

/// The type, of another class of values. `convert` may fail; `back` undoes it.
template <class To, class From, class Convert, class Back>
[[nodiscard]] Type<To> converted(const Type<From>& type, Convert convert, Back back) {
  return {type.shape,
          [read = type.read, convert](const Value& value, Reading& reading) -> Result<To> {
            Result<From> given = read(value, reading);
            if (!given) return failure(given.error());
            return convert(std::move(*given));
          },
          [write = type.write, back](const To& value, Spelling spelling) {
            return write(back(value), spelling);
          }};
}

/// The place of a text among the choices, in any letter case.
[[nodiscard]] Type<std::size_t> choice_index(std::vector<std::string_view> choices);

/// An enumeration, by the names of its values in their order.
template <class Enum>
[[nodiscard]] Type<Enum> choice(std::vector<std::string_view> choices) {
  return converted<Enum>(
      choice_index(std::move(choices)), [](std::size_t index) { return static_cast<Enum>(index); },
      [](Enum value) { return static_cast<std::size_t>(value); });
}

/// "io", "bad-input" and so on.
[[nodiscard]] Type<ErrorCode> error_code();

/// A typed array, of numbers or of structs that hold nothing but such numbers.
template <class T>
[[nodiscard]] Type<std::vector<T>> data(Value::Element element) {
  return {{.kind = Shape::Kind::kData, .element = element},
          [element](const Value& value, Reading& /*reading*/) -> Result<std::vector<T>> {
            if (value.kind != Value::Kind::kData || value.element != element ||
                value.text.size() % sizeof(T) != 0) {
              return failure(ErrorCode::kInvalidArgument, "must be a typed array of whole items");
            }
            std::vector<T> items(value.text.size() / sizeof(T));
            std::ranges::copy(value.text, reinterpret_cast<char*>(items.data()));
            return items;
          },
          [element](const std::vector<T>& items, Spelling /*spelling*/) {
            return Value::data(element, std::as_bytes(std::span(items)));
          }};
}

/// A struct that has a fields_of(). What a table does not say is as `start` gives it.
template <class T>
[[nodiscard]] Type<T> record(const std::function<T()>& start = [] { return T{}; }) {
  return {{.kind = Shape::Kind::kRecord, .record = default_fields<T>},
          [start](const Value& value, Reading& reading) -> Result<T> {
            T made = start();
            read_fields(value, fields_of(made), reading);
            return made;
          },
          to_value<T>};
}

/// The elements of a list or of an array of doubles. Any other value alone counts as a list.
[[nodiscard]] std::vector<Value> items_in(const Value& value);

/// Any number of them.
template <class T>
[[nodiscard]] Type<std::vector<T>> list(Type<T> each) {
  each.shape.form = Shape::Form::kList;
  return {each.shape,
          [read = each.read](const Value& value, Reading& reading) -> Result<std::vector<T>> {
            const std::string outer = reading.path;
            std::vector<T> items;
            for (const Value& given : items_in(value)) {
              reading.path = outer + "[" + std::to_string(items.size()) + "]";
              Result<T> item = read(given, reading);
              if (!item) return failure(item.error());
              items.push_back(std::move(*item));
            }
            return items;
          },
          [write = each.write](const std::vector<T>& items, Spelling spelling) {
            return Value::array(items, [&](const T& item) { return write(item, spelling); });
          }};
}

/// One for each of any names.
template <class T>
[[nodiscard]] Type<std::map<std::string, T>> map(Type<T> each) {
  using Map = std::map<std::string, T>;
  each.shape.form = Shape::Form::kMap;
  return {each.shape,
          [read = each.read](const Value& value, Reading& reading) -> Result<Map> {
            if (value.kind != Value::Kind::kTable)
              return failure(ErrorCode::kInvalidArgument, "must be a table of names");
            Map items;
            for (const Value& given : value.children) {
              Result<T> item = read(given, reading);
              if (!item) return failure(item.error().at("'" + given.key + "'"));
              items[given.key] = std::move(*item);
            }
            return items;
          },
          [write = each.write](const Map& items, Spelling spelling) {
            Value table = Value::table();
            for (const auto& [name, item] : items) table.add(name, write(item, spelling));
            return table;
          }};
}

/// The placeholder of a list whose reader parts each word at its commas, since only it knows which
/// belong to a name.
inline constexpr std::string_view kClips = "CLIP";

[[nodiscard]] inline Type<std::vector<std::string>> names(std::string_view placeholder = "NAME") {
  return list(text(placeholder));
}

template <class T>
[[nodiscard]] Type<std::vector<T>> records() {
  return list(record<T>());
}

}  // namespace tarsus::types

namespace tarsus {

/// A field of a state that a frame refills in place: `numbers` are booleans, a number or an index
/// by `kind`, or else an array. An index below 0 stands for none.
[[nodiscard]] Field live_field(std::string_view name, Shape::Kind kind, std::string_view unit,
                               std::span<const double> numbers, std::string_view help);

}  // namespace tarsus
