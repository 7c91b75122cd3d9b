#pragma once

#include <algorithm>
#include <filesystem>
#include <span>
#include <string>
#include <system_error>

#include "formats/paths.hpp"
#include "pipeline/gather.hpp"

namespace tarsus::detail {

/// Whether a job that reads `files` may write `path`. Runs before the work, so that a mistyped
/// output costs no wait.
[[nodiscard]] inline Result<void> check_output(const std::string& path,
                                               std::span<const std::string> files,
                                               const GatherOptions& options) {
  namespace fs = std::filesystem;
  const fs::path output = to_path(path);
  std::error_code error;
  if (fs::is_directory(output, error))
    return failure(ErrorCode::kIo, path + ": cannot write: it is a folder");
  if (output.has_parent_path() && !fs::is_directory(output.parent_path(), error)) {
    return failure(ErrorCode::kIo, path + ": cannot write: its folder does not exist");
  }
  const auto is_output = [&](const std::string& input) {
    return fs::equivalent(to_path(input), output, error);
  };
  if (fs::is_regular_file(output, error) &&
      (std::ranges::any_of(files, is_output) || is_output(options.rig.value_or("")) ||
       is_output(options.read.skeleton.value_or("")))) {
    return failure(ErrorCode::kInvalidArgument,
                   path + ": the output is one of the inputs. Give it another name.");
  }
  return {};
}

}  // namespace tarsus::detail
