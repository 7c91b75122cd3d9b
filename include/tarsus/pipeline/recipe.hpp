#pragma once

#include <string>
#include <variant>

#include "tarsus/core/bytes.hpp"
#include "tarsus/pipeline/compress_files.hpp"
#include "tarsus/pipeline/convert.hpp"

namespace tarsus {

/// A project's settings: the one or the other, as the output's name ends.
using Recipe = std::variant<CompressJob, ConvertJob>;

/// Reads the TOML that docs/converting.md describes, and opens no file. The paths in it count from
/// the folder of `path`. An error has a line for each fault.
[[nodiscard]] Result<Recipe> read_recipe(Bytes toml, const std::string& path);

}  // namespace tarsus
