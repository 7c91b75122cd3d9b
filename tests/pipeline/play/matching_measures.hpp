#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "core/random.hpp"
#include "tarsus/anim/model_space.hpp"
#include "tarsus/anim/sample.hpp"
#include "tarsus/play/character.hpp"
#include "tarsus/play/explanation.hpp"

// Drives a matched character, and judges it from its joints' positions in the world.

namespace tarsus::test {

inline constexpr double kUpdateRate = 60;

struct MatchedRun {
  /// For each update: every joint, the root, and the velocity that was asked for.
  std::vector<std::vector<Vec3d>> joints;
  std::vector<Placement> roots;
  std::vector<Vec3d> asked;
};

/// `command` gives the velocity at a time. The graph's parameters for it are "x" and "z".
inline MatchedRun drive(Character& character, double seconds,
                        const std::function<Vec3d(double)>& command) {
  MatchedRun run;
  for (int i = 0; i < seconds * kUpdateRate; ++i) {
    const Vec3d velocity = run.asked.emplace_back(command(i / kUpdateRate));
    character.set("x", static_cast<float>(velocity.x));
    character.set("z", static_cast<float>(velocity.z));
    character.update(1 / kUpdateRate);
    const Transformd root = to_transform(run.roots.emplace_back(character.root()));
    std::vector<Vec3d>& joints = run.joints.emplace_back();
    for (const Mat4& joint : character.matrices())
      joints.push_back(transform_point(root, cast<double>(joint.column(3))));
  }
  return run;
}

/// Every four seconds: a stop one time in five, and otherwise any direction and any speed up to
/// `top`.
inline std::function<Vec3d(double)> random_commands(double seconds, double top,
                                                    std::uint64_t seed) {
  Random random(seed);
  std::vector<Vec3d> commands;
  while (4.0 * static_cast<double>(commands.size()) <= seconds) {
    const bool stops = random.between(0, 1) < 0.2;
    const double speed = random.between(0, top);
    commands.push_back(turned({0, 0, stops ? 0 : speed}, random.between(-kPi, kPi)));
  }
  return [commands](double time) { return commands[static_cast<std::size_t>(time / 4)]; };
}

/// The mean distance of the root's velocity in each update from the command, from 1.5 s after that
/// changed.
inline double velocity_error(const MatchedRun& run) {
  double sum = 0;
  double count = 0;
  for (std::size_t i = 1, changed = 0; i < run.roots.size(); ++i) {
    if (run.asked[i] != run.asked[i - 1]) changed = i;
    if (static_cast<double>(i - changed) < 1.5 * kUpdateRate) continue;
    sum += length((run.roots[i].position - run.roots[i - 1].position) * kUpdateRate - run.asked[i]);
    ++count;
  }
  return sum / count;
}

/// The level movement of each foot's slowest joint while any of its joints is within 1 cm of its
/// lowest, over the way that the root goes.
inline double skate(const MatchedRun& run, const std::vector<std::vector<std::size_t>>& feet) {
  std::vector<double> lowest(run.joints.front().size(), HUGE_VAL);
  for (const std::vector<Vec3d>& frame : run.joints) {
    for (std::size_t joint = 0; joint < frame.size(); ++joint)
      lowest[joint] = std::min(lowest[joint], frame[joint].y);
  }
  double slid = 0;
  double way = 0;
  for (std::size_t i = 1; i < run.joints.size(); ++i) {
    way += length(run.roots[i].position - run.roots[i - 1].position);
    for (const std::vector<std::size_t>& foot : feet) {
      double slowest = HUGE_VAL;
      bool is_down = false;
      for (const std::size_t joint : foot) {
        is_down |= run.joints[i][joint].y < lowest[joint] + 0.01;
        slowest = std::min(
            slowest, length((run.joints[i][joint] - run.joints[i - 1][joint]) * Vec3d{1, 0, 1}));
      }
      slid += is_down ? slowest : 0;
    }
  }
  return slid / way;
}

inline double largest_second_difference(const std::vector<std::vector<Vec3d>>& joints) {
  double most = 0;
  for (std::size_t i = 2; i < joints.size(); ++i) {
    for (std::size_t k = 0; k < joints[i].size(); ++k)
      most = std::max(most, length(joints[i][k] - joints[i - 1][k] * 2.0 + joints[i - 2][k]));
  }
  return most;
}

/// A clip as it was made, with its first joint for a root.
inline MatchedRun as_made(const Archive& archive, const Clip& clip) {
  Pose pose(archive.skeleton());
  std::vector<Mat4> model(pose.joint_count());
  MatchedRun run;
  for (int i = 0; i <= clip.duration() * kUpdateRate; ++i) {
    sample(clip, i / kUpdateRate, pose);
    to_model_space(archive.skeleton(), pose, model);
    std::vector<Vec3d>& frame = run.joints.emplace_back();
    for (const Mat4& joint : model) frame.push_back(cast<double>(joint.column(3)));
    run.roots.push_back({frame[0] * Vec3d{1, 0, 1}});
  }
  return run;
}

}  // namespace tarsus::test
