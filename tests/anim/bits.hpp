#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "tarsus/anim/archive.hpp"
#include "tarsus/anim/model_space.hpp"
#include "tarsus/anim/sample.hpp"

// The runtime's results as plain values. Bits tell -0 from 0, which floats do not.

namespace tarsus::test {

using Bits = std::vector<std::uint32_t>;

/// Requires a value that holds floats and nothing else.
template <class T>
void append(Bits& bits, const T& value) {
  for (const std::uint32_t word : std::bit_cast<std::array<std::uint32_t, sizeof(T) / 4>>(value)) {
    bits.push_back(word);
  }
}

template <class T>
void append(Bits& bits, const std::vector<T>& values) {
  for (const T& value : values) append(bits, value);
}

inline void append(Bits& bits, const Pose& pose) {
  for (std::size_t i = 0; i < pose.joint_count(); ++i) append(bits, pose.get(i));
}

template <class... Values>
Bits bits_of(const Values&... values) {
  Bits bits;
  (append(bits, values), ...);
  return bits;
}

inline Pose pose_at(const Archive& archive, const Clip& clip, double time) {
  Pose pose(archive.skeleton());
  sample(clip, time, pose);
  return pose;
}

inline std::vector<float> tracks_at(const Clip& clip, double time) {
  std::vector<float> tracks(clip.track_count());
  sample_tracks(clip, time, tracks);
  return tracks;
}

/// The pose, then the tracks.
inline Bits bits_at(const Archive& archive, const Clip& clip, double time) {
  return bits_of(pose_at(archive, clip, time), tracks_at(clip, time));
}

inline std::vector<Mat4> model_of(const Skeleton& skeleton, const Pose& pose) {
  std::vector<Mat4> model(skeleton.joint_count());
  to_model_space(skeleton, pose, model);
  return model;
}

inline std::vector<Mat4> palette_of(const Skin& skin, const std::vector<Mat4>& model) {
  std::vector<Mat4> palette(skin.joints.size());
  to_skinning_matrices(skin, model, palette);
  return palette;
}

}  // namespace tarsus::test
