#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tarsus/core/result.hpp"
#include "tarsus/fields/value.hpp"

namespace tarsus::cli {

/// What the program and its pages send each other. On the way it is a line of JSON, which is the
/// head with `files` as pairs of a name and a size, and then those files' bytes.
struct Parcel {
  /// A table.
  Value head;
  std::map<std::string, std::vector<std::byte>> files;
};

[[nodiscard]] Result<Parcel> read_parcel(std::string_view bytes);
[[nodiscard]] std::string write_parcel(const Parcel& parcel);

}  // namespace tarsus::cli
