#include <fmt/core.h>

#include <cstddef>
#include <span>
#include <utility>
#include <variant>

#include "commands.hpp"
#include "json.hpp"
#include "tarsus/anim/simd.hpp"
#include "tarsus/pipeline/asset.hpp"
#include "terminal.hpp"

namespace tarsus::cli {
namespace {

Result<std::vector<Archive>> open_archives(std::span<const std::string> files) {
  std::vector<Archive> archives;
  for (const std::string& file : files) {
    Result<Asset> asset = open_asset(file);
    if (!asset) return failure(asset.error());
    auto* const archive = std::get_if<Archive>(&asset->content);
    if (archive == nullptr) {
      return failure(ErrorCode::kBadInput,
                     file + ": bench plays archives. Make one with 'tarsus compress'.");
    }
    if (archive->clips().empty()) {
      return failure(ErrorCode::kBadInput, file + ": the archive has no clip to play");
    }
    archives.push_back(std::move(*archive));
  }
  return archives;
}

void print_timings(std::span<const Archive> archives, std::span<const NamedTiming> timings) {
  std::size_t clips = 0;
  for (const Archive& archive : archives) clips += archive.clips().size();
  fmt::print("{} on one thread, with {}\n", counted(clips, "clip"), simd_target());

  std::vector<Row> rows = {{"workload", "ns per pose", "poses per second"}};
  for (const NamedTiming& entry : timings) {
    rows.push_back({entry.name, fmt::format("{:.1f}", entry.ns_per_pose()),
                    grouped(static_cast<std::size_t>(entry.poses_per_second()))});
  }
  print_table(rows);
}

}  // namespace

Result<void> run(const BenchCommand& command) {
  const Result<std::vector<Archive>> archives = open_archives(command.files);
  if (!archives) return failure(archives.error());

  std::vector<NamedTiming> timings;
  timings.reserve(command.workloads.size());
  for (const auto& [name, workload] : command.workloads) {
    timings.push_back({name, time_workload(workload, *archives, command.poses)});
  }
  if (command.json) {
    fmt::print("{}\n", to_json(simd_target(), timings));
  } else {
    print_timings(*archives, timings);
  }
  return {};
}

}  // namespace tarsus::cli
