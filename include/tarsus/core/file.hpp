#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tarsus/core/bytes.hpp"
#include "tarsus/core/result.hpp"

namespace tarsus {

/// Reads a whole file or pipe of less than 2 GiB. An error names the path and the cause.
[[nodiscard]] Result<std::vector<std::byte>> read_file(const std::string& utf8_path);

/// Creates or replaces a file, whole or not at all: after a failure or a crash the path has what it
/// had before. On Unix, follows symbolic links and keeps the permissions. A device or a pipe is
/// written to, not replaced. An error names the path and the cause.
[[nodiscard]] Result<void> write_file(const std::string& utf8_path, Bytes bytes);

}  // namespace tarsus
