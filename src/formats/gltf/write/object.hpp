#pragma once

#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "tarsus/fields/value.hpp"

namespace tarsus::gltf::out {

/// What the note on names that glTF cannot hold begins with.
inline constexpr std::string_view kNotUtf8 = "some names are not UTF-8";

/// A JSON object. glTF forbids empty arrays and has no use for empty names, so such members are
/// left out.
class Object {
 public:
  Object& json(std::string_view key, Value member) {
    const bool is_container =
        member.kind == Value::Kind::kArray || member.kind == Value::Kind::kTable;
    if (!member.is_null() && !(is_container && member.children.empty()))
      value_.add(key, std::move(member));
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

}  // namespace tarsus::gltf::out
