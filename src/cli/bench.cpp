#include <fmt/format.h>

#include <array>
#include <cstddef>
#include <span>
#include <utility>
#include <variant>

#include "commands.hpp"
#include "tarsus/anim/simd.hpp"
#include "tarsus/fields/types.hpp"
#include "tarsus/jobs/bench.hpp"
#include "tarsus/jobs/open.hpp"
#include "terminal.hpp"

namespace tarsus::cli {
namespace {

constexpr const char* kBenchExamples = R"(Examples:
  tarsus bench fox.tarsus
  tarsus bench fox.tarsus --workload seek --poses 100000 --json
  TARSUS_SIMD=SSE4 tarsus bench fox.tarsus --workload crowd,cold)";

/// In the order of Workload.
constexpr std::array<std::string_view, 5> kWorkloadNames{"forward", "seek", "crowd", "frame",
                                                         "cold"};

struct BenchRequest {
  std::vector<std::string> files;
  std::vector<Workload> workloads{Workload::kForward, Workload::kSeek, Workload::kCrowd,
                                  Workload::kFrame};
  std::optional<std::size_t> poses;
};

Fields fields_of(BenchRequest& request) {
  using namespace types;
  return {
      .list = {
          field("files", list(file()), request.files, ".tarsus files")
              .as_argument("FILE")
              .required(),
          field("workload", list(choice<Workload>({kWorkloadNames.begin(), kWorkloadNames.end()})),
                request.workloads, "What to time")
              .by_default("all but cold"),
          field("poses", count(), request.poses, "Compute exactly N poses, once")
              .by_default("the best of many rounds"),
      }};
}

Result<std::vector<Archive>> open_archives(std::span<const std::string> files,
                                           const JobContext& context) {
  std::vector<Archive> archives;
  for (const std::string& file : files) {
    Result<Archive> archive = open_as_archive(file, context);
    if (!archive) return failure(archive.error());
    if (archive->clips().empty()) {
      return failure(ErrorCode::kBadInput, file + ": the archive has no clip to play");
    }
    archives.push_back(std::move(*archive));
  }
  return archives;
}

Result<void> run_bench(const BenchRequest& request, const Console& console) {
  const Result<std::vector<Archive>> archives = open_archives(request.files, console.context);
  if (!archives) return failure(archives.error());

  Value results = Value::table();
  std::vector<Row> rows = {{"workload", "ns per pose", "poses per second"}};
  for (const Workload workload : request.workloads) {
    const std::string name(kWorkloadNames[static_cast<std::size_t>(workload)]);
    const auto [poses, seconds] = time_workload(workload, *archives, request.poses);
    const double each = seconds * 1e9 / static_cast<double>(poses);
    const double rate = seconds > 0 ? static_cast<double>(poses) / seconds : 0;
    results.add(
        name, Value::table({{"ns_per_pose", each}, {"poses_per_second", rate}, {"poses", poses}}));
    rows.push_back({name, fmt::format("{:.1f}", each), grouped(static_cast<std::size_t>(rate))});
  }
  if (console.json) {
    print_json(Value::table({{"target", simd_target()}, {"workloads", results}}));
    return {};
  }
  std::size_t clips = 0;
  for (const Archive& archive : *archives) clips += archive.clips().size();
  fmt::print("{} on one thread, with {}\n", counted(clips, "clip"), simd_target());
  print_table(rows);
  return {};
}

}  // namespace

Command bench_command() {
  return command("bench", "Time the playing of archives", kBenchExamples, run_bench);
}

}  // namespace tarsus::cli
