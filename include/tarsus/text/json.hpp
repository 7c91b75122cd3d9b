#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tarsus/core/bytes.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/fields/value.hpp"

// Link tarsus::json for these.

namespace tarsus {

/// On one line, in ASCII. A byte that is not UTF-8 becomes U+FFFD, and a number that is not finite
/// becomes null. Requires a value without dates and typed arrays.
[[nodiscard]] std::string json_text(const Value& value);

/// Fails with kBadInput, also if it nests more than 64 deep.
[[nodiscard]] Result<Value> parse_json(std::string_view text);

/// The same for a file that others have filled with data of their own. An error gives its line, and
/// what nests more than 64 deep becomes null. Fails with kLimit past 2²³ values.
[[nodiscard]] Result<Value> parse_json_file(std::string_view text);

/// One line of a file of JSON Lines.
struct JsonLine {
  /// "cases.jsonl:12".
  std::string place;
  /// Its object, or why it is not one.
  Result<Value> object;
};

/// Empty if the line is blank.
[[nodiscard]] std::optional<JsonLine> parse_json_line(std::string_view line,
                                                      const std::string& name, std::size_t number);

/// Those that are not blank. Fails only on an empty file.
[[nodiscard]] Result<std::vector<JsonLine>> parse_json_lines(Bytes bytes, const std::string& name);

}  // namespace tarsus
