#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "anim/bits.hpp"
#include "compress/scenes.hpp"
#include "tarsus/bake/compress.hpp"

namespace tarsus::test {

/// On both sides of the kernels' groups of four, eight and 64.
inline const std::vector<int> kRigSizes{1, 2, 4, 5, 7, 8, 9, 16, 17, 31, 63, 64, 65, 129, 200};

inline std::vector<std::byte> archive_bytes(const Scene& scene) {
  return compress(scene, {.effort = Effort::kFast}).value().archive;
}

inline Archive archive_of(const Scene& scene) {
  return Archive::from_bytes(archive_bytes(scene)).value();
}

inline std::vector<Joint> joints_of(const Parents& parents, Random& random) {
  std::vector<Joint> joints;
  for (const int parent : parents) {
    joints.push_back(
        {"joint_" + std::to_string(joints.size()), parent, cast<float>(random.transform())});
  }
  return joints;
}

inline Skeleton skeleton_of(const Parents& parents, Random& random) {
  return Skeleton::create(joints_of(parents, random)).value();
}

/// With scales near 1 or -1, so that deep joints stay of a sensible size.
inline Pose random_pose(const Skeleton& skeleton, Random& random) {
  Pose pose(skeleton);
  for (std::size_t i = 0; i < pose.joint_count(); ++i) {
    Transformd local{random.vector(), random.rotation(), random.vector(0.95, 1.05)};
    if (i % 7 == 3) local.scale.y *= -1;
    pose.set(i, cast<float>(local));
  }
  return pose;
}

/// Both ends, some frames, and some times between frames.
inline std::vector<double> times_in(const Clip& clip, Random& random) {
  std::vector<double> times{0, clip.duration()};
  for (int i = 0; i < 3; ++i) {
    times.push_back(clip.frame_time(random.bits() % clip.frame_count()));
    times.push_back(random.between(0, clip.duration()));
  }
  return times;
}

template <class T>
Error error_of(const Result<T>& result) {
  return result ? Error(ErrorCode::kNoSolution, "(no error)") : result.error();
}

}  // namespace tarsus::test
