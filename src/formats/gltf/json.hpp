#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tarsus/fields/value.hpp"

// Reading, changing and building glTF's JSON.

namespace tarsus::gltf {

/// An index that has passed the schema, or -1 if it is absent.
[[nodiscard]] inline int index_of(const Value& value) {
  return value.is_number() ? static_cast<int>(value.number) : -1;
}

/// A count that has passed the schema, or 0 if it is absent.
[[nodiscard]] inline std::size_t count_of(const Value& value) {
  return static_cast<std::size_t>(value.number);
}

/// Any value as an index below `size`, or -1 if it is none.
[[nodiscard]] inline int index_below(const Value& value, std::size_t size) {
  const bool fits =
      value.is_number() && value.number >= 0 && value.number < static_cast<double>(size);
  return fits ? static_cast<int>(value.number) : -1;
}

/// Requires an index that is in range.
[[nodiscard]] inline const Value& at(const Value& array, int index) {
  return array.children[index];
}

/// "array[index]", for messages.
template <class Index>
[[nodiscard]] std::string place(std::string_view array, Index index) {
  return std::string(array) + "[" + std::to_string(index) + "]";
}

/// An object's member, to be changed; or null.
[[nodiscard]] inline Value* find(Value& object, std::string_view key) {
  const auto found = std::ranges::find(object.children, key, &Value::key);
  return found == object.children.end() ? nullptr : &*found;
}

/// What is in an object's member, to be changed; nothing if it has none.
[[nodiscard]] inline std::span<Value> items(Value& object, std::string_view key) {
  Value* const member = find(object, key);
  return member == nullptr ? std::span<Value>() : member->children;
}

inline void erase(Value& object, std::string_view key) {
  std::erase_if(object.children, [&](const Value& member) { return member.key == key; });
}

/// Gives a member or an element another value, under the key that it has.
inline void assign(Value& member, Value value) {
  value.key = std::move(member.key);
  member = std::move(value);
}

/// glTF forbids empty arrays, so such a value, like null, removes the member.
inline void set(Value& object, std::string_view key, Value value) {
  const bool is_container = value.kind == Value::Kind::kArray || value.kind == Value::Kind::kTable;
  if (value.is_null() || (is_container && value.children.empty())) return erase(object, key);
  if (Value* const member = find(object, key)) return assign(*member, std::move(value));
  object.add(key, std::move(value));
}

inline void erase_extension(Value& object, std::string_view name) {
  Value* const extensions = find(object, "extensions");
  if (extensions == nullptr) return;
  erase(*extensions, name);
  if (extensions->children.empty()) erase(object, "extensions");
}

/// Builds an object, without the members that would say nothing.
class Object {
 public:
  Object() = default;
  /// Starts from another, if that is an object.
  explicit Object(const Value& start) {
    if (start.kind == Value::Kind::kTable) value_.children = start.children;
  }

  Object& json(std::string_view key, Value member) {
    set(value_, key, std::move(member));
    return *this;
  }
  Object& text(std::string_view key, std::string_view words) {
    return words.empty() ? *this : json(key, words);
  }
  /// Leaves out a negative one, which stands for none.
  Object& index(std::string_view key, int place) { return place < 0 ? *this : json(key, place); }

  [[nodiscard]] const Value& close() const { return value_; }

 private:
  Value value_ = Value::table();
};

/// Appends an element and returns its index.
inline int add(std::vector<Value>& elements, const Object& object) {
  elements.push_back(object.close());
  return static_cast<int>(elements.size() - 1);
}

}  // namespace tarsus::gltf
