#include "pipeline/play/play.hpp"

#include <fmt/core.h>

#include <map>

#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "cli/terminal.hpp"
#include "cli/threads.hpp"
#include "cli/values.hpp"

namespace tarsus::cli {
namespace {

constexpr const char* kPlayExamples = R"(Examples:
  tarsus play hero.tarsus --graph hero.toml --seconds 5
  tarsus play hero.tarsus --graph hero.toml --inputs stroll.toml --seconds 600 --json
  tarsus play hero.tarsus --graph hero.toml --seconds 5 --crowd 10000)";

struct PlayRequest {
  PlayJob job;
  std::optional<std::size_t> threads;
  bool json = false;
};

void describe_play(Command& command, PlayRequest& request) {
  PlayJob& job = request.job;
  command.option("FILE", "", job.archive, values::file_name, "A .tarsus file").required = true;
  command.option("--graph", "FILE", job.graph, values::file_name, "The graph, in TOML").required =
      true;
  command.option("--inputs", "FILE", job.inputs, values::file_name,
                 "Parameters over time and the ground, in TOML (default: none, and level)");
  command.option("--seconds", "S", job.seconds, values::seconds, "When the run ends").required =
      true;
  command.option("--save", "FILE", job.save, values::file_name,
                 "Where to leave the run at its end");
  command.option("--restore", "FILE", job.restore, values::file_name, "A saved run to go on from");
  command.option("--crowd", "N", job.crowd, values::count,
                 "Also play and time a crowd of N figures");
  command.option("--threads", "N", request.threads, values::count,
                 "The most threads for the crowd (default: one a core)");
}

void print_play_json(const PlayReport& report, std::size_t crowd) {
  std::string events;
  for (const auto& [time, name] : report.events) {
    events +=
        fmt::format(R"({}{{"time":{},"name":{}}})", events.empty() ? "" : ",", time, to_json(name));
  }
  const auto& [position, heading] = report.root;
  fmt::print(
      R"({{"hash":"{:016x}","updates":{},"states":{},"root":{{"position":[{},{},{}],"heading":{}}},"events":[{}])",
      report.progress.hash, report.progress.updates, to_json(report.states), position.x, position.y,
      position.z, heading, events);
  if (crowd > 0) {
    fmt::print(R"(,"crowd":{{"figures":{},"hash":"{:016x}","ms_per_update":{}}})", crowd,
               report.crowd_hash, report.crowd_update_seconds * 1000);
  }
  fmt::print("}}\n");
}

void print_play_text(const PlayReport& report, std::size_t crowd) {
  const auto& [position, heading] = report.root;
  fmt::print("{}, hash {:016x}\n", counted(report.progress.updates, "update"),
             report.progress.hash);
  fmt::print("The root is at {:.3f} {:.3f} {:.3f} m, turned by {:.1f} degrees\n", position.x,
             position.y, position.z, heading * 180 / kPi);
  for (std::size_t layer = 0; layer < report.states.size(); ++layer) {
    fmt::print("Layer {} is in '{}'\n", layer, printable(report.states[layer]));
  }
  std::map<std::string, std::size_t> counts;
  for (const Event& event : report.events) ++counts[event.name];
  for (const auto& [name, count] : counts)
    fmt::print("'{}' fired {}\n", printable(name), counted(count, "time"));
  if (crowd > 0) {
    fmt::print("{} took {:.3f} ms an update, hash {:016x}\n", counted(crowd, "figure"),
               report.crowd_update_seconds * 1000, report.crowd_hash);
  }
}

Result<void> run_play(const PlayRequest& request) {
  PlayJob job = request.job;
  if (job.crowd > 0) job.parallel_for = use_threads(request.threads);
  return play_files(job).map([&](const PlayReport& report) {
    (request.json ? print_play_json : print_play_text)(report, job.crowd);
  });
}

}  // namespace

void add_play_command(Command& program) {
  program.add("play", "Run a character's graph under scripted inputs", kPlayExamples, describe_play,
              run_play);
}

}  // namespace tarsus::cli
