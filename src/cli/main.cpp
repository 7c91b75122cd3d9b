#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>

#include "commands.hpp"
#include "tarsus/anim/simd.hpp"
#include "terminal.hpp"

namespace tarsus::cli {
namespace {

constexpr const char* kExamples = R"(Examples:
  tarsus inspect fox.glb
  tarsus compress fox.glb -o fox.tarsus --error 0.1mm
  tarsus pose fox.tarsus --clip Walk --time 0.25
  tarsus bench fox.tarsus

'tarsus COMMAND --help' lists a command's options.
Exit codes: 0 done, 1 bad input or no solution, 2 bad usage.)";

constexpr int kExitBadInput = 1;
constexpr int kExitBadUsage = 2;

/// The libraries are built without exceptions, so std::bad_alloc must not pass through them.
[[noreturn]] void exit_out_of_memory() {
  static_cast<void>(std::fputs("error: out of memory\n", stderr));
  std::_Exit(kExitBadInput);
}

Command describe_program() {
  Command program{"tarsus", "Tarsus compresses, plays and solves the motion of anything with legs.",
                  kExamples};
  add_inspect_command(program);
  add_compress_command(program);
  add_pose_command(program);
  add_convert_command(program);
  add_retarget_command(program);
  add_bench_command(program);
  add_play_command(program);
  add_robot_commands(program);
  add_track_command(program);
  add_studio_command(program);
  return program;
}

Result<void> run_program(int argc, const char* const* argv) {
  if (auto selected = select_simd_from_environment(); !selected) return selected;
  const Command program = describe_program();
  const auto action = parse_arguments(program, argc, argv);
  if (!action) return failure(action.error());
  if (auto done = (*action)(); !done) return done;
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
