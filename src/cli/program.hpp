#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tarsus/jobs/context.hpp"
#include "terminal.hpp"

// A program as plain data: a tree of commands, whose flags are their tables of fields.

namespace tarsus::cli {

/// What a command is run with.
struct Console {
  /// Its notes go to standard error.
  JobContext context;
  bool json = false;
};

struct Command {
  std::string name;
  std::string help;
  std::string examples;
  Fields fields;
  /// Called once the fields are set. Prints the result on standard output, and nothing there if it
  /// fails. Fails with kInvalidArgument on bad usage. Empty if the command only holds others.
  std::function<Result<void>(const Console&)> run;
  std::vector<Command> commands;
};

/// A command whose options are the fields_of() a Request, which `act` is then given.
template <class Request>
[[nodiscard]] Command command(std::string name, std::string help, std::string examples,
                              Result<void> (*act)(const Request&, const Console&)) {
  const auto request = std::make_shared<Request>();
  return {std::move(name), std::move(help), std::move(examples), fields_of(*request),
          [request, act](const Console& console) { return act(*request, console); }};
}

/// Runs a job under a progress bar, and prints its report as JSON or else by `print`.
template <class Job, class Print>
[[nodiscard]] auto run_and_print(const Job& job, const Console& console, Print print) {
  ProgressBar bar;
  JobContext context = console.context;
  context.on_progress = [&](double fraction) { bar.show(fraction); };
  context.note = [&](const std::string& note) {
    bar.wipe();
    print_note(note);
  };
  auto report = run(job, context);
  bar.wipe();
  if (report && console.json) print_json(to_value(*report, Spelling::kFlag));
  if (report && !console.json) print(*report);
  return report;
}

/// All of main(): returns the exit code.
[[nodiscard]] int run_program(const Command& program, JobContext context, int argc,
                              const char* const* argv);

}  // namespace tarsus::cli
