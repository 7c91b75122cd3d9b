#include <fmt/core.h>

#include <array>
#include <cstddef>
#include <span>
#include <utility>
#include <variant>

#include "commands.hpp"
#include "json.hpp"
#include "pipeline/asset.hpp"
#include "pipeline/workloads.hpp"
#include "tarsus/anim/simd.hpp"
#include "terminal.hpp"
#include "values.hpp"

namespace tarsus::cli {
namespace {

constexpr const char* kBenchExamples = R"(Examples:
  tarsus bench fox.tarsus
  tarsus bench fox.tarsus --workload seek --poses 100000 --json
  TARSUS_SIMD=SSE4 tarsus bench fox.tarsus --workload crowd,cold)";

struct NamedWorkload {
  std::string name;
  Workload workload = Workload::kForward;
};

struct BenchRequest {
  std::vector<std::string> files;
  std::vector<NamedWorkload> workloads;
  std::optional<std::size_t> poses;
  bool json = false;
};

Result<NamedWorkload> workload(std::string_view text) {
  using enum Workload;
  constexpr std::array<std::pair<std::string_view, Workload>, 5> kNames = {{{"forward", kForward},
                                                                            {"seek", kSeek},
                                                                            {"crowd", kCrowd},
                                                                            {"frame", kFrame},
                                                                            {"cold", kCold}}};
  for (const auto& [name, named] : kNames) {
    if (name == text) return NamedWorkload{std::string(name), named};
  }
  return failure(ErrorCode::kInvalidArgument, "must be forward, seek, crowd, frame or cold");
}

void describe_bench(Command& command, BenchRequest& request) {
  command.list("FILE", "", request.files, values::file_name, ".tarsus files").required = true;
  command.list("--workload", "NAME,...", request.workloads, workload,
               "forward, seek, crowd, frame or cold (default: all but cold)");
  command.option("--poses", "N", request.poses, values::count,
                 "Compute exactly N poses, once (default: the best of many rounds)");
}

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

Result<void> run_bench(const BenchRequest& request) {
  const Result<std::vector<Archive>> archives = open_archives(request.files);
  if (!archives) return failure(archives.error());

  std::vector<NamedWorkload> chosen = request.workloads;
  if (chosen.empty()) {
    for (const char* name : {"forward", "seek", "crowd", "frame"})
      chosen.push_back(*workload(name));
  }
  std::vector<NamedTiming> timings;
  timings.reserve(chosen.size());
  for (const auto& [name, kind] : chosen) {
    timings.push_back({name, time_workload(kind, *archives, request.poses)});
  }
  if (request.json) {
    fmt::print("{}\n", to_json(simd_target(), timings));
  } else {
    print_timings(*archives, timings);
  }
  return {};
}

}  // namespace

void add_bench_command(Command& program) {
  program.add("bench", "Time the playing of archives", kBenchExamples, describe_bench, run_bench);
}

}  // namespace tarsus::cli
