#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "tarsus/core/quat.hpp"
#include "tarsus/core/vec3.hpp"

namespace tarsus {

/// A tree of plain data, as JSON, TOML, a command line, a Python dict and a JavaScript object all
/// hold it. Options reach a job as one, and its report leaves as one.
struct Value {
  enum class Kind : std::uint8_t {
    kNull,
    kBoolean,
    kInteger,
    kFloat,
    kText,
    kDate,
    kArray,
    kTable,
    kData,  ///< A typed array: `text` holds the bytes of its elements.
  };
  enum class Element : std::uint8_t { kUint8, kUint16, kUint32, kInt32, kFloat32, kFloat64 };

  Kind kind = Kind::kNull;
  Element element = Element::kUint8;
  /// In the file that it came from; 0 if it came from none.
  std::uint32_t line = 0;
  /// A boolean is 0 or 1.
  std::int64_t integer = 0;
  /// Also of an integer.
  double number = 0;
  std::string text;
  /// Its name in the table that holds it.
  std::string key;
  /// In order.
  std::vector<Value> children;

  // NOLINTBEGIN(google-explicit-constructor): so that a table can be written as it reads.
  Value() = default;
  template <std::integral Whole>
  Value(Whole whole)
      : kind(std::is_same_v<Whole, bool> ? Kind::kBoolean : Kind::kInteger),
        integer(static_cast<std::int64_t>(whole)),
        number(static_cast<double>(whole)) {}
  Value(double real) : kind(Kind::kFloat), number(real) {}
  Value(std::string words) : kind(Kind::kText), text(std::move(words)) {}
  Value(std::string_view words) : Value(std::string(words)) {}
  Value(const char* words) : Value(std::string(words)) {}
  Value(Vec3d vector);
  Value(Quatd rotation);
  template <class T>
  Value(const std::optional<T>& maybe) : Value(maybe ? Value(*maybe) : Value()) {}
  // NOLINTEND(google-explicit-constructor)

  [[nodiscard]] static Value table(
      std::initializer_list<std::pair<std::string_view, Value>> members = {});
  [[nodiscard]] static Value array();
  template <class Items, class Convert = std::identity>
  [[nodiscard]] static Value array(const Items& items, Convert convert = {}) {
    Value all = array();
    for (const auto& item : items) all.children.emplace_back(std::invoke(convert, item));
    return all;
  }
  [[nodiscard]] static Value data(Element element, std::span<const std::byte> bytes);

  /// Appends a member to a table.
  Value& add(std::string_view name, Value member);
  /// A table's member, or null.
  [[nodiscard]] const Value& operator[](std::string_view name) const;

  friend bool operator==(const Value& a, const Value& b) = default;

  [[nodiscard]] bool is_null() const noexcept { return kind == Kind::kNull; }
  [[nodiscard]] bool is_number() const noexcept {
    return kind == Kind::kInteger || kind == Kind::kFloat;
  }
  /// For a message: "a list", "text in quotes".
  [[nodiscard]] static const char* name_of(Kind kind) noexcept;
};

}  // namespace tarsus
