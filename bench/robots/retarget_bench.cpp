// Frames a second of retargeting onto a robot, on one thread: from a clip in memory to its verified
// frames at 30 Hz. usage: retarget_bench ROBOT CLIP...

#include <cstdio>
#include <ctime>
#include <span>

#include "tarsus/bake/performance.hpp"
#include "tarsus/jobs/robot_retarget.hpp"
#include "tarsus/pipeline/open.hpp"

namespace tarsus {
namespace {

Result<void> time_clips(const char* robot_file, std::span<char* const> clips) {
  RobotFileDetails details{.wants_ends = true};
  const Result<OpenedRobot> opened =
      open_robot({robot_file, {.exact_hulls = true, .details = &details}});
  if (!opened) return failure(opened.error());
  const Result<RobotRetargeter> retargeter =
      RobotRetargeter::create(opened->robot, details.drawn_ends);
  if (!retargeter) return failure(retargeter.error());
  double seconds = 0;
  std::size_t frames = 0;
  for (const char* file : clips) {
    const Result<Source> source = open_scene(file, {});
    if (!source) return failure(source.error());
    for (const SourceClip& clip : source->scene.clips) {
      const std::clock_t start = std::clock();
      const Result<RobotMotion> motion =
          read_performance(source->scene, clip, opened->robot.legs().size())
              .and_then([&](const auto& read) { return retargeter->retarget(read.performance); });
      seconds += static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
      if (!motion) return failure(motion.error().at(file));
      frames += motion->frames.size();
    }
  }
  std::printf("%zu frames in %.4f s: %.0f a second\n", frames, seconds,
              static_cast<double>(frames) / seconds);
  return {};
}

}  // namespace
}  // namespace tarsus

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  const tarsus::Result<void> done = tarsus::time_clips(argv[1], {argv + 2, argv + argc});
  if (!done) std::printf("%s\n", done.error().message().c_str());
  return done ? 0 : 1;
}
