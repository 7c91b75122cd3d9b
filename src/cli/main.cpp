#include <fmt/core.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <variant>

#include "commands.hpp"
#include "tarsus/anim/simd.hpp"
#include "terminal.hpp"

namespace tarsus::cli {
namespace {

constexpr int kExitBadInput = 1;
constexpr int kExitBadUsage = 2;

/// The libraries are built without exceptions, so std::bad_alloc must not pass through them.
[[noreturn]] void exit_out_of_memory() {
  static_cast<void>(std::fputs("error: out of memory\n", stderr));
  std::_Exit(kExitBadInput);
}

Result<void> run(const PrintCommand& command) {
  fmt::print("{}", command.text);
  return {};
}

Result<void> run_program(int argc, const char* const* argv) {
  if (auto selected = select_simd_from_environment(); !selected) return selected;
  const Result<Command> command = parse_arguments(argc, argv);
  if (!command) return failure(command.error());
  if (auto done = std::visit([](const auto& chosen) { return run(chosen); }, *command); !done) {
    return done;
  }
  if (std::fflush(stdout) != 0) return failure(ErrorCode::kIo, "cannot write to standard output");
  return {};
}

}  // namespace
}  // namespace tarsus::cli

int main(int argc, char** argv) {
  namespace cli = tarsus::cli;
  std::set_new_handler(cli::exit_out_of_memory);
#ifdef SIGXFSZ
  // Past a limit on file size, let the write fail and clean up after itself.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
#endif
  try {
    const tarsus::Result<void> done = cli::run_program(argc, argv);
    if (done) return EXIT_SUCCESS;
    cli::print_error(done.error().message());
    const bool bad_usage = done.error().code() == tarsus::ErrorCode::kInvalidArgument;
    return bad_usage ? cli::kExitBadUsage : cli::kExitBadInput;
  } catch (const std::exception& error) {
    cli::print_error(error.what());
    return cli::kExitBadInput;
  }
}
