#pragma once

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <type_traits>

#include "tarsus/anim/archive.hpp"
#include "tarsus/anim/model_space.hpp"
#include "tarsus/anim/sample.hpp"

// What the examples share. Each takes the archive that example_figure writes.

template <class T>
T or_exit(tarsus::Result<T> result) {
  if (!result) {
    std::fprintf(stderr, "%s\n", result.error().message().c_str());
    std::_Exit(1);
  }
  if constexpr (!std::is_void_v<T>) return *std::move(result);
}

inline const char* figure_path(int argc, char** argv) {
  return argc > 1 ? argv[1] : "figure.tarsus";
}

inline tarsus::Pose pose_of(const tarsus::Archive& archive, const char* clip, double time) {
  tarsus::Pose pose(archive.skeleton());
  tarsus::sample(*archive.find_clip(clip), time, pose);
  return pose;
}

inline void print(const char* label, tarsus::Vec3 point) {
  const auto tidy = [](float value) { return std::abs(value) < 0.005F ? 0.0 : value; };
  std::printf("%s: %.2f %.2f %.2f\n", label, tidy(point.x), tidy(point.y), tidy(point.z));
}

inline void print(const char* label, const tarsus::Pose& pose, const char* joint) {
  print(label, tarsus::joint_to_model_space(pose, *pose.skeleton().find_joint(joint)).column(3));
}
