#pragma once

#include "tarsus/core/bytes.hpp"
#include "tarsus/core/result.hpp"

namespace tarsus::detail {

/// Refuses what a download that went wrong leaves in a file's place: a web page, a server's error
/// or a Git LFS pointer. The message does not name the file.
[[nodiscard]] Result<void> check_download(Bytes bytes);

}  // namespace tarsus::detail
