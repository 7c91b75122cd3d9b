#include "tarsus/fields/value.hpp"

#include <algorithm>
#include <array>

namespace tarsus {

Value::Value(Vec3d vector) : Value(array(std::array{vector.x, vector.y, vector.z})) {}

Value::Value(Quatd rotation)
    : Value(array(std::array{rotation.x, rotation.y, rotation.z, rotation.w})) {}

Value Value::table(std::initializer_list<std::pair<std::string_view, Value>> members) {
  Value all;
  all.kind = Kind::kTable;
  for (const auto& [name, member] : members) all.add(name, member);
  return all;
}

Value Value::array() {
  Value all;
  all.kind = Kind::kArray;
  return all;
}

Value Value::data(Element element, std::span<const std::byte> bytes) {
  Value all(std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
  all.kind = Kind::kData;
  all.element = element;
  return all;
}

Value& Value::add(std::string_view name, Value member) {
  member.key = name;
  children.push_back(std::move(member));
  return *this;
}

const Value& Value::operator[](std::string_view name) const {
  static const Value kAbsent;
  const auto found = std::ranges::find(children, name, &Value::key);
  return kind != Kind::kTable || found == children.end() ? kAbsent : *found;
}

const char* Value::name_of(Kind kind) noexcept {
  constexpr std::array kNames{"nothing",  "true or false",  "a whole number",
                              "a number", "text in quotes", "a date",
                              "a list",   "a table",        "a typed array"};
  return kNames[static_cast<std::size_t>(kind)];
}

}  // namespace tarsus
