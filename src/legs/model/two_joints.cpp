#include "legs/model/two_joints.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "legs/geometry.hpp"

// Newton's method on the two errors that two joints can remove, with a line search.

namespace tarsus::detail {
namespace {

using JointPair = std::array<double, 2>;

// Radians in an iteration: too few to leap over a straight knee's neighbourhood.
constexpr double kLongestNewtonStep = 0.4;

/// How the foot, which is at `foot`, moves with each joint.
std::array<Vec3d, 2> foot_rates(const Leg& leg, JointPair at, Vec3d foot) {
  constexpr double kNudge = by_precision(1e-6, 1e-3);
  return {(leg.chain.tip(JointPair{at[0] + kNudge, at[1]}).translation - foot) / kNudge,
          (leg.chain.tip(JointPair{at[0], at[1] + kNudge}).translation - foot) / kNudge};
}

}  // namespace

std::optional<Vec3d> travel_of(const Leg& leg, std::span<const double> values) {
  if (values.size() != 2) return std::nullopt;
  // A leg that hangs straight cannot lift its foot until it has bent.
  for (const double bend : {0.0, 0.7}) {
    const JointPair at{values[0], values[1] + bend};
    const auto [first, second] = foot_rates(leg, at, leg.chain.tip(at).translation);
    const Vec3d level = without_z(first * second.z - second * first.z);
    if (length(level) > 0.02 * length(first) * length(second) && length(second) > 1e-3 * leg.span)
      return normalized(level);
  }
  return std::nullopt;
}

bool reach_abreast(const Leg& leg, Vec3d target, Vec3d up, std::span<double> values) noexcept {
  const Vec3d along = normalized(*leg.travel - up * dot(*leg.travel, up));
  const auto held = [&](Vec3d v) { return Vec3d{dot(v, along), dot(v, up), 0}; };
  const auto within_limits = [&](JointPair at) {
    for (std::size_t i = 0; i < at.size(); ++i)
      at[i] = std::clamp(at[i], leg.chain.ranges()[i].lower, leg.chain.ranges()[i].upper);
    return at;
  };
  JointPair at = within_limits({values[0], values[1]});
  Vec3d foot = leg.chain.tip(at).translation;
  double branch = 0;
  for (int iteration = 0; iteration < 30; ++iteration) {
    const Vec3d error = held(target - foot);
    const auto [first, second] = foot_rates(leg, at, foot);
    const double area = cross(held(first), held(second)).z;
    if (area == 0 || area * branch < 0) break;
    branch = area;
    std::ranges::copy(at, values.begin());
    if (length(error) < by_precision(1e-9, 3e-7)) return true;

    const JointPair step{cross(error, held(second)).z / area, cross(held(first), error).z / area};
    double size =
        std::min(kLongestNewtonStep / std::max(std::abs(step[0]), std::abs(step[1])), 1.0);
    bool is_nearer = false;
    for (int halvings = 0; halvings < 4 && !is_nearer; ++halvings, size /= 2) {
      at = within_limits({values[0] + size * step[0], values[1] + size * step[1]});
      foot = leg.chain.tip(at).translation;
      is_nearer = length(held(target - foot)) < length(error);
    }
    if (!is_nearer) break;
  }
  return false;
}

}  // namespace tarsus::detail
