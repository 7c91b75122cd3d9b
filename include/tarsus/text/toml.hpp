#pragma once

#include <string>
#include <utility>

#include "tarsus/core/bytes.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/fields/table.hpp"
#include "tarsus/fields/value.hpp"

namespace tarsus {

/// The table of a TOML file, with each value's line. Takes UTF-8 or UTF-16, with any line ends.
/// `name` is what errors call the file. Fails with kUnsupported in WebAssembly.
[[nodiscard]] Result<Value> parse_toml(Bytes bytes, const std::string& name);

/// The same, to be read key by key.
[[nodiscard]] inline Result<Document> read_toml(Bytes bytes, const std::string& name) {
  return parse_toml(bytes, name).map([&](Value root) { return Document(std::move(root), name); });
}

}  // namespace tarsus
