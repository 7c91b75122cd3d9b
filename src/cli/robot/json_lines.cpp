#include "json_lines.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <iostream>

#include "tarsus/core/file.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/core/text.hpp"

namespace tarsus::cli::json_lines {
namespace {

Result<Value> object_in(std::string_view line) {
  // Copying a value takes a frame of the stack for each level of it.
  const auto shallow = [](int depth, Value::parse_event_t /*event*/, const Value& /*value*/) {
    return depth < 32;
  };
  try {
    Value value = Value::parse(line, shallow);
    if (value.is_object()) return value;
    return failure(ErrorCode::kBadInput, "each line must be one JSON object");
  } catch (const Value::parse_error& error) {
    return failure(ErrorCode::kBadInput, "this is not JSON, from column " +
                                             std::to_string(error.byte) +
                                             ". Each line must be one whole object.");
  } catch (const Value::exception&) {
    return failure(ErrorCode::kBadInput, "a number is too large");
  }
}

}  // namespace

std::string text_of(const Value& value) {
  return value.dump(-1, ' ', /*ensure_ascii=*/true, Value::error_handler_t::replace);
}

Value number(double value) {
  if (!std::isfinite(value)) return nullptr;
  return std::round(value * 1e8) / 1e8 + 0.0;
}

Value vector(Vec3d value) { return {number(value.x), number(value.y), number(value.z)}; }

Result<void> for_each(const std::string& path,
                      const std::function<void(const std::string&, const Result<Value>&)>& take) {
  std::size_t count = 0;
  const auto take_line = [&](std::string_view line) {
    ++count;
    if (line.find_first_not_of(" \t\r\x1A") == std::string::npos) return;
    take((path == "-" ? "standard input" : path) + ":" + std::to_string(count), object_in(line));
  };
  if (path == "-") {
    for (std::string line; std::getline(std::cin, line); static_cast<void>(std::fflush(stdout)))
      take_line(line);
    return {};
  }
  const Result<std::vector<std::byte>> bytes = read_file(path);
  if (!bytes) return failure(bytes.error());
  if (bytes->empty()) return failure(ErrorCode::kBadInput, path + ": the file is empty");
  std::string storage;
  for (std::string_view text = detail::decode_text(*bytes, storage); !text.empty();) {
    take_line(detail::take_line(text));
  }
  return {};
}

Result<void> check_keys(const Value& object, const std::string& what,
                        const std::vector<std::string>& known) {
  if (!object.is_object()) return failure(ErrorCode::kBadInput, what + " must be an object");
  for (const auto& item : object.items()) {
    if (std::ranges::count(known, item.key()) > 0) continue;
    return failure(ErrorCode::kBadInput, what + " has the unknown key '" + item.key() + "'" +
                                             detail::suggest(item.key(), known));
  }
  return {};
}

}  // namespace tarsus::cli::json_lines
