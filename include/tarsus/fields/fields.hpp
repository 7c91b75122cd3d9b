#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tarsus/core/messages.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/fields/value.hpp"

// The one description of a struct of options, or of a report. `Fields fields_of(T&)` lists a line
// for each member: its name, type, place and help. From that table come the flags, the TOML keys,
// the Python keywords, the TypeScript types, the JSON and the reference.

namespace tarsus {

/// How a face writes the name of a field. Messages mark one in backquotes: "give `foot_offset`".
enum class Spelling : std::uint8_t {
  kMarked,  ///< `foot_offset` with its marks, for C and C++.
  kFlag,    ///< --foot-offset
  kSnake,   ///< 'foot_offset', for TOML and Python.
  kCamel,   ///< 'footOffset'
};

/// The name as a flag or a key, without quotes.
[[nodiscard]] std::string spell(std::string_view name, Spelling spelling);
/// The message with each marked name as the face writes it.
[[nodiscard]] std::string respell(std::string_view message, Spelling spelling);
[[nodiscard]] Error respell(const Error& error, Spelling spelling);

struct Fields;

/// What a field holds, for those who declare it in another language.
struct Shape {
  enum class Kind : std::uint8_t { kBoolean, kInteger, kNumber, kText, kFile, kData, kRecord };
  enum class Form : std::uint8_t { kOne, kList, kMap };

  Kind kind = Kind::kNumber;
  /// Of a number alone: "metres".
  std::string_view unit;
  /// What a command's help calls the value: "LENGTH". A number that has one may be given as text.
  std::string_view placeholder;
  /// The only texts that it may be.
  std::vector<std::string_view> choices;
  /// More than 1 for a vector of so many numbers.
  std::size_t width = 1;
  Value::Element element = Value::Element::kUint8;
  /// Gives the fields of a record, at their defaults.
  Fields (*record)() = nullptr;
  Form form = Form::kOne;
  /// Whether a file's name may stand for it.
  bool may_be_file = false;
  /// Whether the struct may hold no value.
  bool is_optional = false;
};

/// Where a table of options comes from, and what has been found wrong with it.
struct Reading {
  Spelling spelling = Spelling::kSnake;
  /// The file, if it is one. Faults then have lines, and files' names count from its folder.
  std::string file;
  /// The way to the record that is being read: "clip[1]".
  std::string path;
  detail::Faults faults;
};

/// How a kind of value is read and written. types.hpp has them.
template <class T>
struct Type {
  Shape shape;
  std::function<Result<T>(const Value&, Reading&)> read;
  std::function<Value(const T&, Spelling)> write;
};

/// One line of the table. It refers to a member of a struct, which must outlive it.
struct Field {
  /// In snake case.
  std::string_view name;
  Shape shape;
  /// A sentence without its full stop.
  std::string_view help;
  /// Empty for a field that is only written.
  std::function<Result<void>(const Value&, Reading&)> set;
  /// Null if there is no value. Empty for a field that is only read.
  std::function<Value(Spelling)> get;

  /// What happens without a value, where the member's own does not say.
  std::string_view otherwise;
  /// A second name that it answers to.
  std::string_view also;
  /// What a command's help calls it, if it is given there without a flag.
  std::string_view positional;
  bool is_required = false;
  /// Its numbers, if they stay where they are and may be read without get().
  std::span<const double> live;

  [[nodiscard]] Field by_default(std::string_view text) &&;
  [[nodiscard]] Field also_named(std::string_view other) &&;
  [[nodiscard]] Field required() &&;
  [[nodiscard]] Field as_argument(std::string_view title) &&;

  /// For people: "0.1 mm", "y"; or empty if there is nothing to say.
  [[nodiscard]] std::string default_text() const;
};

/// The table of one struct.
struct Fields {
  /// What other languages call the struct, and a sentence about it.
  std::string_view name;
  std::string_view help;
  /// They are read in this order.
  std::vector<Field> list;

  /// Appends the fields of a part.
  [[nodiscard]] Fields with(Fields part) &&;
  [[nodiscard]] Fields without(std::string_view field_name) &&;
};

/// A field that hands its value to `take`, for one that is no single member.
template <class T, class Take>
[[nodiscard]] Field input(std::string_view name, Type<T> type, Take take, std::string_view help) {
  const auto set = [read = type.read, take](const Value& value, Reading& reading) {
    return read(value, reading).map(take);
  };
  return {name, std::move(type.shape), help, set};
}

/// A field of a report that is computed from others.
template <class T, class Given>
[[nodiscard]] Field output(std::string_view name, Type<T> type, Given given,
                           std::string_view help) {
  type.shape.is_optional = std::is_same_v<Given, std::optional<T>>;
  const auto get = [write = type.write, value = std::optional<T>(std::move(given))](
                       Spelling spelling) { return value ? write(*value, spelling) : Value(); };
  return {name, std::move(type.shape), help, {}, get};
}

/// A member of type T, or std::optional<T>.
template <class T, class Member>
[[nodiscard]] Field field(std::string_view name, Type<T> type, Member& member,
                          std::string_view help) {
  constexpr bool kIsOptional = std::is_same_v<Member, std::optional<T>>;
  type.shape.is_optional = kIsOptional;
  Field made = input(name, type, [&member](T value) { member = std::move(value); }, help);
  made.get = [write = std::move(type.write), &member](Spelling spelling) {
    if constexpr (kIsOptional) {
      return member ? write(*member, spelling) : Value();
    } else {
      return write(member, spelling);
    }
  };
  return made;
}

/// Sets the fields that the table names; a null value names none. Adds a fault for each wrong
/// value, unknown key and missing field.
void read_fields(const Value& table, const Fields& fields, Reading& reading);

/// The same, and fails with a line for each fault: with kBadInput if the table is from a `file`,
/// and otherwise with kInvalidArgument.
[[nodiscard]] Result<void> read_fields(const Value& table, const Fields& fields, Spelling spelling,
                                       const std::string& file = {});

/// A table of the fields that have a value.
[[nodiscard]] Value write_fields(const Fields& fields, Spelling spelling);

/// A struct from a table, with its own defaults for the rest.
template <class T>
[[nodiscard]] Result<T> from_value(const Value& table, Spelling spelling,
                                   const std::string& file = {}) {
  T made{};
  if (const Result<void> read = read_fields(table, fields_of(made), spelling, file); !read)
    return failure(read.error());
  return made;
}

template <class T>
[[nodiscard]] Value to_value(T record, Spelling spelling) {
  return write_fields(fields_of(record), spelling);
}

/// The fields of a struct at its defaults, which are not to be set.
template <class T>
[[nodiscard]] Fields default_fields() {
  static T defaults{};
  return fields_of(defaults);
}

}  // namespace tarsus
