#include "tarsus/core/rigid_filter.hpp"

#include <algorithm>

// A low-pass filter whose cutoff adapts, as the 1 Euro filter's does (Casiez, Roussel and Vogel,
// 2012). It adapts to the innovation over the noise and not to a speed, and its memory regrows only
// as fast as time passes.

namespace tarsus {

const Transformd& RigidFilter::update(const Transformd& measured, double seconds,
                                      double gap) noexcept {
  const double step = seconds - seconds_;
  const bool continues = started_ && step > 0 && gap >= 0;
  started_ = true;
  seconds_ = seconds;
  if (!continues) {
    memory_ = 0;
    gain_ = 1;
    return pose_ = measured;
  }

  // Noise alone seldom opens a gap of 2, and the fourth power tells that sharply from a gap of 5.
  constexpr double kGapThatHalvesMemory = 1.75;
  const double excess = gap * gap / (kGapThatHalvesMemory * kGapThatHalvesMemory);
  // Memory grows no faster than time passes: after a move, the pose is the mean since it stopped.
  memory_ = std::min(memory_ + step, longest_memory_ / (1 + excess * excess));
  gain_ = step / (step + memory_);
  pose_ = {lerp(pose_.translation, measured.translation, gain_),
           normalized(slerp(pose_.rotation, measured.rotation, gain_)), measured.scale};
  return pose_;
}

double rigid_distance(const Transformd& a, const Transformd& b, double radius) noexcept {
  const Vec3d moved = b.translation - a.translation;
  // A rotation moves a point by 2 sin(angle / 2) times its distance from the axis, whose mean
  // square over a sphere is two thirds of the radius squared.
  const Vec3d half_sine = (conjugate(a.rotation) * b.rotation).xyz();
  return std::sqrt(dot(moved, moved) + dot(half_sine, half_sine) * radius * radius * 8 / 3);
}

}  // namespace tarsus
