#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "bridge.hpp"

// ufbx is a module of its own, so that only a page that opens an FBX file downloads it. JavaScript
// carries these two between it and the compressor.

namespace tarsus::web {

struct FbxFile {
  std::string name;
  std::vector<std::byte> bytes;
  std::optional<double> unit;
};

inline Fields fields_of(FbxFile& file) {
  using namespace types;
  return {"FbxFile",
          "A file for ufbx",
          {
              field("name", text(), file.name, "What messages call it").required(),
              field("bytes", data<std::byte>(Value::Element::kUint8), file.bytes, "All of it")
                  .required(),
              field("unit", real("metres"), file.unit, "In place of its own"),
          }};
}

struct ParsedFbx {
  std::vector<std::byte> packed;
  ErrorCode code = ErrorCode::kBadInput;
  std::string message;
};

inline Fields fields_of(ParsedFbx& parsed) {
  using namespace types;
  return {"ParsedFbx",
          "What came of it",
          {
              field("packed", data<std::byte>(Value::Element::kUint8), parsed.packed,
                    "Its scene; empty after an error"),
              field("code", error_code(), parsed.code, "That error's"),
              field("message", text(), parsed.message, "Likewise"),
          }};
}

}  // namespace tarsus::web
