#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// JSON that is put together as text, since most of a file's appearance is text already.

namespace tarsus::gltf::out {

/// A byte that is no part of valid UTF-8 is taken as Latin-1, which old exporters write.
[[nodiscard]] std::string quoted(std::string_view text);

/// The shortest text that reads back as the same double. Requires a finite number.
[[nodiscard]] std::string number(double value);

[[nodiscard]] std::string array(std::span<const std::string> elements);

template <class Range>
[[nodiscard]] std::string numbers(const Range& values) {
  std::vector<std::string> elements;
  elements.reserve(std::size(values));
  for (const auto value : values) elements.push_back(number(static_cast<double>(value)));
  return array(elements);
}

[[nodiscard]] std::string texts(std::span<const std::string> values);

/// glTF forbids empty arrays and has no use for empty names, so such members are left out.
class Object {
 public:
  /// Takes `"key":value`.
  Object& member(std::string_view json);
  Object& json(std::string_view key, std::string_view value);
  Object& text(std::string_view key, std::string_view value);
  /// Leaves out a negative one, which stands for none.
  Object& index(std::string_view key, int value);
  Object& count(std::string_view key, std::size_t value);

  [[nodiscard]] std::string close() const { return "{" + members_ + "}"; }

 private:
  std::string members_;
};

/// Appends an element and returns its index.
inline int add(std::vector<std::string>& elements, const Object& object) {
  elements.push_back(object.close());
  return static_cast<int>(elements.size() - 1);
}

}  // namespace tarsus::gltf::out
