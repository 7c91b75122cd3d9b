#include "json_text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>

#include "tarsus/core/text.hpp"

namespace tarsus::gltf::out {

std::string quoted(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string json = "\"";
  while (!text.empty()) {
    const auto byte = static_cast<unsigned char>(text.front());
    const std::size_t length = detail::first_character(text).bytes;
    if (length == 0 || byte < ' ' || byte == '"' || byte == '\\') {
      json.append("\\u00").append({kDigits[byte / 16], kDigits[byte % 16]});
    } else {
      json.append(text.substr(0, length));
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return json + '"';
}

std::string number(double value) {
  // An index must not become 1e+05.
  if (std::abs(value) < 1e15 && value == std::floor(value)) {
    return std::to_string(static_cast<std::int64_t>(value));
  }
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), &digits.back(), value).ptr};
}

std::string array(std::span<const std::string> elements) {
  std::string json = "[";
  for (const std::string& element : elements)
    json.append(json.size() > 1 ? "," : "").append(element);
  return json + "]";
}

std::string texts(std::span<const std::string> values) {
  std::vector<std::string> elements(values.size());
  std::ranges::transform(values, elements.begin(), quoted);
  return array(elements);
}

Object& Object::member(std::string_view json) {
  members_.append(members_.empty() ? "" : ",").append(json);
  return *this;
}

Object& Object::json(std::string_view key, std::string_view value) {
  if (value != "[]" && value != "{}") member(quoted(key)).members_.append(":").append(value);
  return *this;
}

Object& Object::text(std::string_view key, std::string_view value) {
  return value.empty() ? *this : json(key, quoted(value));
}

Object& Object::index(std::string_view key, int value) {
  return value < 0 ? *this : json(key, std::to_string(value));
}

Object& Object::count(std::string_view key, std::size_t value) {
  return json(key, std::to_string(value));
}

}  // namespace tarsus::gltf::out
