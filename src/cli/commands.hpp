#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tarsus/core/result.hpp"
#include "tarsus/formats/source.hpp"
#include "tarsus/pipeline/compress_files.hpp"
#include "tarsus/pipeline/workloads.hpp"

namespace tarsus::cli {

struct InspectCommand {
  std::string file;
  ReadOptions read;
  std::optional<double> rate;
  bool json = false;
};

struct CompressCommand {
  CompressJob job;
  /// By default, one for each core.
  std::optional<std::size_t> threads;
  bool json = false;
};

struct PoseCommand {
  std::string file;
  ReadOptions read;
  std::optional<double> rate;
  std::optional<std::string> clip;
  /// Empty for all frames.
  std::vector<double> times;
  bool json = false;
};

struct NamedWorkload {
  std::string name;
  Workload workload = Workload::kForward;
};

struct BenchCommand {
  std::vector<std::string> files;
  std::vector<NamedWorkload> workloads;
  std::optional<std::size_t> poses;
  bool json = false;
};

/// Prints help or the version.
struct PrintCommand {
  std::string text;
};

using Command =
    std::variant<PrintCommand, InspectCommand, CompressCommand, PoseCommand, BenchCommand>;

/// Fails with kInvalidArgument on bad usage.
[[nodiscard]] Result<Command> parse_arguments(int argc, const char* const* argv);

// Each prints its result on standard output, and nothing there if it fails.
[[nodiscard]] Result<void> run(const InspectCommand& command);
[[nodiscard]] Result<void> run(const CompressCommand& command);
[[nodiscard]] Result<void> run(const PoseCommand& command);
[[nodiscard]] Result<void> run(const BenchCommand& command);

}  // namespace tarsus::cli
