// The desktop's program: every command, every format and every core.

#ifndef TARSUS_WITHOUT_TBB
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#endif

#include <algorithm>
#include <atomic>
#include <future>
#include <memory>
#include <thread>

#include "commands.hpp"
#include "tarsus/pipeline/open.hpp"

namespace tarsus::cli {
namespace {

constexpr const char* kExamples = R"(Examples:
  tarsus inspect fox.glb
  tarsus compress fox.glb -o fox.tarsus --error 0.1mm
  tarsus pose fox.tarsus --clip Walk --time 0.25
  tarsus bench fox.tarsus

'tarsus COMMAND --help' lists a command's options.
Exit codes: 0 done, 1 bad input or no solution, 2 bad usage.)";

#ifdef TARSUS_WITHOUT_TBB
/// A loop inside another stays on the thread that runs it, which oneTBB would spread too.
ParallelFor use_threads(std::optional<std::size_t> threads) {
  const std::size_t cores = std::thread::hardware_concurrency();
  const std::size_t used = std::min(threads.value_or(cores), cores);
  if (used <= 1) return {};
  return [used](std::size_t count, const std::function<void(std::size_t)>& body) {
    thread_local bool is_inside = false;
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
      const bool was_inside = is_inside;
      is_inside = was_inside || count > 1;
      for (std::size_t i = next++; i < count; i = next++) body(i);
      is_inside = was_inside;
    };
    std::vector<std::future<void>> helpers;
    for (std::size_t i = 1; !is_inside && i < std::min(used, count); ++i)
      helpers.push_back(std::async(std::launch::async, work));
    work();
    for (std::future<void>& helper : helpers) helper.get();
  };
}
#else
ParallelFor use_threads(std::optional<std::size_t> threads) {
  const auto cores = static_cast<std::size_t>(tbb::info::default_concurrency());
  const std::size_t used = std::min(threads.value_or(cores), cores);
  if (used <= 1) return {};
  return [arena = std::make_shared<tbb::task_arena>(static_cast<int>(used))](
             std::size_t count, const std::function<void(std::size_t)>& body) {
    // Callers choose the grain, and their pieces may differ a thousandfold in length.
    arena->execute(
        [&] { tbb::parallel_for(std::size_t{0}, count, body, tbb::simple_partitioner()); });
  };
}
#endif

}  // namespace
}  // namespace tarsus::cli

int main(int argc, char** argv) {
  using namespace tarsus::cli;
  const Command program{
      .name = "tarsus",
      .help = "Tarsus compresses, plays and solves the motion of anything with legs.",
      .examples = kExamples,
      .commands = {inspect_command(), compress_command(), pose_command(), convert_command(),
                   pack_command(), build_command(), retarget_command(), bench_command(),
                   play_command(), robot_command(), track_command(), learn_command(),
                   studio_command()}};
  tarsus::JobContext context = tarsus::desktop();
  context.parallel_for = use_threads;
  return run_program(program, context, argc, argv);
}
