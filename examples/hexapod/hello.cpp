// Describes a hexapod, generates its walk, layers a wave on one leg, and compresses the result.
//   hello hexapod.toml hello.tarsus

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "tarsus/anim/archive.hpp"
#include "tarsus/anim/blend.hpp"
#include "tarsus/anim/model_space.hpp"
#include "tarsus/anim/sample.hpp"
#include "tarsus/bake/arrays.hpp"
#include "tarsus/bake/compress.hpp"
#include "tarsus/config/robot.hpp"
#include "tarsus/core/file.hpp"
#include "tarsus/legs/walker.hpp"

namespace {

constexpr int kRate = 50;
constexpr int kSeconds = 6;

template <class T>
T checked(tarsus::Result<T> result) {
  if (!result) {
    std::puts(result.error().message().c_str());
    std::exit(EXIT_FAILURE);  // NOLINT(concurrency-mt-unsafe): there is one thread.
  }
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

/// The leg is held up and out, and swings from side to side once a second.
std::vector<double> waving(const tarsus::Robot& robot, const tarsus::Leg& leg, double time) {
  std::vector<double> angles(robot.rest_angles().begin(), robot.rest_angles().end());
  angles[leg.joints[0]] = 0.4 * tarsus::sin(2 * tarsus::kPi * time);
  angles[leg.joints[1]] = 1.1;
  angles[leg.joints[2]] = 1.2;
  return angles;
}

/// Every joint's transform in each frame. A robot is a skeleton, so its poses blend as any others.
std::vector<tarsus::Transform> walk_and_wave(const tarsus::Robot& robot) {
  const tarsus::Gait gait = checked(make_gait(robot, "wave"));
  tarsus::Walker walker = checked(tarsus::Walker::create(robot, gait));
  const tarsus::Leg& leg = robot.legs()[0];
  tarsus::JointWeights one_leg(robot.skeleton());
  one_leg.set_subtree(robot.link_of(leg.joints[0]), 1);

  tarsus::Pose pose(robot.skeleton());
  tarsus::Pose wave(robot.skeleton());
  std::vector<tarsus::Transform> frames;
  for (int frame = 0; frame <= kSeconds * kRate; ++frame) {
    const double time = static_cast<double>(frame) / kRate;
    const tarsus::WalkState& state = walker.tick({.forward = time < 5 ? 0.04 : 0}, 1.0 / kRate);
    robot.to_pose(state.body, state.angles, pose);
    robot.to_pose(state.body, waving(robot, leg, time), wave);
    // In over the second second, and out over the fifth.
    const double weight = std::clamp(std::min(time - 1, 5 - time), 0.0, 1.0);
    blend(pose, wave, static_cast<float>(weight), one_leg, pose);
    for (std::size_t joint = 0; joint < pose.joint_count(); ++joint)
      frames.push_back(pose.get(joint));
  }
  return frames;
}

/// FNV-1a over the bytes of every matrix, 60 times a second: mostly between the stored frames.
std::uint32_t pose_hash(const tarsus::Archive& archive) {
  tarsus::Pose pose(archive.skeleton());
  std::vector<tarsus::Mat4> matrices(pose.joint_count());
  std::uint32_t hash = 2166136261;
  for (int step = 0; step <= kSeconds * 60; ++step) {
    sample(archive.clips()[0], step / 60.0, pose);
    to_model_space(archive.skeleton(), pose, matrices);
    for (const std::byte byte : std::as_bytes(std::span(matrices)))
      hash = (hash ^ std::to_integer<std::uint32_t>(byte)) * 16777619;
  }
  return hash;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::puts("usage: hello ROBOT.toml OUT.tarsus");
    return EXIT_FAILURE;
  }
  const std::vector<std::byte> toml = checked(tarsus::read_file(argv[1]));
  const tarsus::Robot robot =
      checked(build_robot(checked(tarsus::read_robot_config(toml, argv[1])).design));

  tarsus::Scene scene = scene_of(robot.skeleton());
  scene.clips.push_back(checked(clip_of_frames(scene, "hello", kRate, walk_and_wave(robot))));
  const tarsus::Compressed compressed = checked(compress(scene, {.error = 2e-5}));
  checked(tarsus::write_file(argv[2], compressed.archive));

  const tarsus::ClipReport& report = compressed.clips[0];
  std::printf("%zu bytes from %zu, within %.3f mm\n", report.bytes, report.raw_bytes,
              1000 * report.max_error);
  std::printf("pose hash %08x\n", pose_hash(checked(tarsus::Archive::open(argv[2]))));
}
