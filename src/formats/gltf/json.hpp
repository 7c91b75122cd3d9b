#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace tarsus::gltf {

using Json = nlohmann::json;

/// The named member, or null if `object` has none or is no object.
[[nodiscard]] inline const Json& member(const Json& object, std::string_view name) {
  static const Json kNull;
  const auto found = object.find(name);
  return found == object.end() ? kNull : *found;
}

/// Empty if the value is no string.
[[nodiscard]] inline std::string text_of(const Json& value) {
  return value.is_string() ? value.get<std::string>() : "";
}

/// The value as an index into `array`, or -1 if it is none.
[[nodiscard]] inline int index_in(const Json& value, const Json& array) {
  const bool fits =
      value.is_number_unsigned() && array.is_array() && value.get<std::size_t>() < array.size();
  return fits ? value.get<int>() : -1;
}

}  // namespace tarsus::gltf
