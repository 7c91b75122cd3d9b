#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/matchers.hpp"
#include "tarsus/scene/evaluate.hpp"

namespace tarsus::test {

inline Curve curve(std::vector<double> times, std::vector<double> values,
                   Interpolation interpolation = Interpolation::kLinear) {
  return {interpolation, std::make_shared<const std::vector<double>>(std::move(times)),
          std::move(values)};
}

/// A clip of one float track, which has a key at each of the times and ends at the last.
inline SourceClip clip_with_keys(const std::vector<double>& times,
                                 Interpolation interpolation = Interpolation::kLinear) {
  return {.name = "clip",
          .duration = times.back(),
          .tracks = {{"track", curve(times, times, interpolation)}}};
}

inline Quatd turn_about_z(double degrees) {
  return {0, 0, std::sin(degrees * kPi / 360), std::cos(degrees * kPi / 360)};
}

/// The named joint's matrix in model space.
inline Mat4d matrix_of(const Scene& scene, const std::string& joint, double time,
                       std::size_t clip = 0) {
  std::vector<Transformd> locals(scene.joints.size());
  std::vector<Mat4d> model(scene.joints.size());
  evaluate(scene, scene.clips.at(clip), time, locals);
  to_model_space(scene, locals, model);
  const auto found = std::ranges::find(scene.joints, joint, &SourceJoint::name);
  return model.at(found - scene.joints.begin());
}

inline Vec3d position_of(const Scene& scene, const std::string& joint, double time) {
  return matrix_of(scene, joint, time).column(3);
}

inline auto NearMatrix(const Mat4d& expected, double tolerance) {
  return testing::Field(&Mat4d::m, testing::Pointwise(testing::DoubleNear(tolerance), expected.m));
}

/// The error's message, or a text that no test expects.
template <class T>
std::string message_of(const Result<T>& result) {
  return result ? "(no error)" : result.error().message();
}

}  // namespace tarsus::test
