#include "formats/bvh/steps.hpp"

#include <cmath>

namespace tarsus::bvh {
namespace {

using Angles = std::array<double, 3>;

/// Radians from gimbal lock within which the outer angles are taken to turn about one axis. Keys
/// that were 32-bit floats lie this far from where they were meant.
constexpr double kLockTolerance = 2e-7;

double unwrapped(double angle, double near) {
  return std::abs(near - angle) <= kPi ? angle
                                       : angle + 2 * kPi * std::round((near - angle) / (2 * kPi));
}

/// Moves each angle by whole turns to its nearest, and returns how far they then are in all.
double unwrap(Angles& angles, const Angles& near) {
  double distance = 0;
  for (std::size_t i = 0; i < 3; ++i) {
    angles[i] = unwrapped(angles[i], near[i]);
    distance += std::abs(angles[i] - near[i]);
  }
  return distance;
}

}  // namespace

std::array<std::size_t, 3> axes_of(EulerOrder order) noexcept {
  constexpr std::array<std::array<std::size_t, 3>, 6> kAxes{
      {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}}};
  return kAxes[static_cast<std::size_t>(order)];
}

Angles nearest_angles(EulerOrder order, Quatd rotation, const Angles& before) noexcept {
  Angles plain = to_euler(order, rotation);
  if (kPi / 2 - std::abs(plain[1]) < kLockTolerance) {
    // Only the sum or the difference of the outer angles counts, so the last stays where it was.
    const auto [first, middle, last] = axes_of(order);
    const double sign = ((first + 1) % 3 == middle) == (plain[1] > 0) ? 1 : -1;
    plain = {plain[0] + sign * (plain[2] - before[2]), plain[1], before[2]};
  }
  Angles flipped{plain[0] + kPi, kPi - plain[1], plain[2] + kPi};
  const double distance = unwrap(plain, before);
  // The two differ by a whole turn in all, so the other cannot be nearer than half of one.
  return distance <= kPi || distance <= unwrap(flipped, before) ? plain : flipped;
}

}  // namespace tarsus::bvh
