#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "tarsus/pipeline/compress_files.hpp"
#include "tarsus/pipeline/convert.hpp"

// Running a job and printing what it did, for its own command and for a recipe.

namespace tarsus::cli {

struct RunOptions {
  std::optional<std::size_t> threads;
  bool json = false;
};

[[nodiscard]] Result<void> run_job(CompressJob job, const RunOptions& options);
[[nodiscard]] Result<void> run_job(ConvertJob job, const RunOptions& options);

/// Fails if any input was passed over, with a line for each: the job's output is then incomplete.
[[nodiscard]] inline Result<void> verdict_on(std::span<const Error> skipped) {
  if (skipped.empty()) return {};
  std::string text;
  for (const Error& error : skipped) text += error.message() + "\n";
  return failure(ErrorCode::kBadInput,
                 text + "the output lacks " + std::to_string(skipped.size()) + " of the inputs");
}

}  // namespace tarsus::cli
