#include <fmt/format.h>

#include <map>
#include <sstream>

#include "commands.hpp"
#include "tarsus/jobs/play.hpp"
#include "terminal.hpp"

namespace tarsus::cli {
namespace {

constexpr const char* kPlayExamples = R"(Examples:
  tarsus play hero.tarsus --graph hero.toml --seconds 5
  tarsus play hero.tarsus --graph hero.toml --inputs stroll.toml --seconds 600 --json
  tarsus play hero.tarsus --graph hero.toml --inputs stroll.toml --seconds 20 -o run.glb
  tarsus play hero.tarsus --graph hero.toml --seconds 5 --crowd 10000)";

void print_trace(Explanation trace) {
  constexpr std::size_t kMostPrinted = 100;
  if (const std::size_t count = trace.transitions.size(); count > kMostPrinted) {
    fmt::print("These are the last {} transitions; --json has more.\n", kMostPrinted);
    trace.transitions.erase(trace.transitions.begin(), trace.transitions.end() - kMostPrinted);
  }
  std::istringstream lines(to_string(trace));
  for (std::string line; std::getline(lines, line);) fmt::print("{}\n", printable(line));
}

void print_play_text(const PlayReport& report) {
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
  print_trace(report.trace);
  if (const auto& crowd = report.crowd) {
    fmt::print("{} took {:.3f} ms an update, hash {:016x}\n",
               counted(crowd->characters, "character"), crowd->update_seconds * 1000, crowd->hash);
  }
}

}  // namespace

Result<void> run_job(const PlayJob& job, const Console& console) {
  return run_and_print(job, console, print_play_text).map([](const PlayReport&) {});
}

Command play_command() {
  return command<PlayJob>("play", "Run a character's graph under scripted inputs", kPlayExamples,
                          run_job);
}

}  // namespace tarsus::cli
