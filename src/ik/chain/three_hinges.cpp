#include <algorithm>
#include <cmath>
#include <utility>

#include "ik/chain/chain_data.hpp"
#include "tarsus/ik/triangle.hpp"

// Closed-form IK of a leg of three hinges. The last two move the tip in a plane. The first must
// rotate that plane through the target, which it can in two ways; what is left is two-bone IK,
// which can bend to either side.

namespace tarsus::detail {
namespace {

// Where two branches meet, a solution stays this many radians to its own side, so that the values
// still tell which it is on. The tip moves by the square of it.
constexpr double kBranchGap = by_precision(1e-7, 1e-4);

// Radians from there, past which the formulas are sure to have had a solution.
constexpr double kClearOfBranch = 0.01;

// Rounded angles in a URDF file, such as 1.5704, leave axes this far from parallel.
constexpr double kNearlyParallel = 3e-3;

struct PlanePoint {
  double x;
  double y;
};

/// Both angles of the first hinge. If the target is on its axis, any would do.
std::array<double, 2> first_hinge_angles(const ThreeHinges& leg, Vec3d target, double current) {
  const Vec3d to_target = target - leg.first_point;
  const double steady = dot(leg.normal, leg.first_axis) * dot(leg.first_axis, to_target);
  // a cos + b sin = c
  const double a = dot(leg.normal, to_target) - steady;
  const double b = dot(cross(leg.first_axis, leg.normal), to_target);
  const double c = leg.sideways - steady;
  const double squared = a * a + b * b;
  if (squared < 1e-24) return {current, current};
  const double root = std::sqrt(std::max(squared - c * c, kBranchGap * kBranchGap * squared));
  return {atan2(b * c + a * root, a * c - b * root), atan2(b * c - a * root, a * c + b * root)};
}

PlanePoint in_leg_plane(const ThreeHinges& leg, Vec3d target, double first_angle) {
  const Quatd back = Quatd::from_axis_angle(leg.first_axis, -first_angle);
  const Vec3d from_hip =
      rotate(back, target - leg.first_point) + leg.first_point - leg.second_point;
  return {dot(from_hip, leg.along_thigh), dot(from_hip, leg.across_thigh)};
}

/// In (0, pi).
double bend_to_span(const ThreeHinges& leg, PlanePoint p) {
  return std::clamp(two_bone_bend(leg.thigh, leg.shank, p.x * p.x + p.y * p.y), kBranchGap,
                    kPi - kBranchGap);
}

double bend_of(const ThreeHinges& leg, double third_angle) {
  return leg.bend_at_zero + leg.bend_sign * third_angle;
}

double third_angle_for(const ThreeHinges& leg, double bend) {
  return (bend - leg.bend_at_zero) * leg.bend_sign;
}

/// The angle of the second hinge that points the bent leg at `p`.
double aim_bent_leg(const ThreeHinges& leg, PlanePoint p, double third_angle) {
  const SinCos<double> bend = sin_cos(bend_of(leg, third_angle));
  const PlanePoint tip{leg.thigh + leg.shank * bend.cos, leg.shank * bend.sin};
  return atan2(p.y * tip.x - p.x * tip.y, p.x * tip.x + p.y * tip.y);
}

}  // namespace

std::optional<ThreeHinges> recognise_three_hinges(const ChainData& chain) {
  if (chain.segments.size() != 3 || chain.ranges.size() != 3) return std::nullopt;
  for (std::size_t i = 0; i < 3; ++i) {
    const ChainSegment& hinge = chain.segments[i];
    if (hinge.slides || hinge.value != i || hinge.multiplier != 1 || hinge.offset != 0) {
      return std::nullopt;
    }
  }
  std::array<JointLine, 3> lines{};
  const Vec3d tip = chain_forward(chain, std::array<double, 3>{}, lines.data()).position;
  ThreeHinges leg{.first_point = vector_of(lines[0].point),
                  .first_axis = vector_of(lines[0].direction),
                  .second_point = vector_of(lines[1].point),
                  .normal = vector_of(lines[1].direction)};
  const Vec3d knee = vector_of(lines[2].point);
  const Vec3d knee_axis = vector_of(lines[2].direction);
  const Vec3d thigh = project_on_plane(knee - leg.second_point, leg.normal);
  const Vec3d shank = project_on_plane(tip - knee, leg.normal);
  const double skew = length(cross(leg.normal, knee_axis));
  leg.thigh = length(thigh);
  leg.shank = length(shank);
  if (skew > kNearlyParallel || length(cross(leg.first_axis, leg.normal)) < 0.1 ||
      std::min(leg.thigh, leg.shank) < 1e-3 * chain.size) {
    return std::nullopt;
  }
  leg.along_thigh = thigh / leg.thigh;
  leg.across_thigh = cross(leg.normal, leg.along_thigh);
  leg.sideways = dot(leg.normal, tip - leg.first_point);
  leg.bend_at_zero = atan2(dot(shank, leg.across_thigh), dot(shank, leg.along_thigh));
  leg.bend_sign = dot(leg.normal, knee_axis) < 0 ? -1 : 1;
  leg.exact = skew < by_precision(1e-12, 1e-6);
  return leg;
}

bool follow_three_hinges(const ThreeHinges& leg, Vec3d target, std::span<const JointRange> bounds,
                         std::span<double> values) noexcept {
  bool is_free = true;
  const auto bounded = [&](std::size_t i, double angle) {
    is_free = is_free && angle >= bounds[i].lower && angle <= bounds[i].upper;
    return std::clamp(angle, bounds[i].lower, bounds[i].upper);
  };
  const std::array<double, 2> firsts = first_hinge_angles(leg, target, values[0]);
  const double one = wrap_near(firsts[0], values[0]);
  const double other = wrap_near(firsts[1], values[0]);
  values[0] = bounded(0, std::abs(one - values[0]) <= std::abs(other - values[0]) ? one : other);
  const PlanePoint p = in_leg_plane(leg, target, values[0]);

  const double bend = wrap_near(bend_of(leg, values[2]), 0);
  const double wanted_bend = bend_to_span(leg, p);
  const auto third_on_side = [&](double side) {
    return values[2] + (side * wanted_bend - bend) * leg.bend_sign;
  };
  double third = third_on_side(bend < 0 ? -1 : 1);
  // A leg that is quite straight is on both branches, and its limits may allow only one.
  if (std::abs(bend) < kBranchGap / 2 && std::abs(bounded(2, third) - values[2]) < kBranchGap / 2) {
    third = third_on_side(bend < 0 ? 1 : -1);
  }
  values[2] = bounded(2, third);
  values[1] = bounded(1, wrap_near(aim_bent_leg(leg, p, values[2]), values[1]));
  return is_free && leg.exact && std::abs(wrap_near(one - other, 0)) > kClearOfBranch &&
         wanted_bend > kClearOfBranch && wanted_bend < kPi - kClearOfBranch;
}

std::array<std::array<double, 3>, 4> three_hinge_branches(const ThreeHinges& leg, Vec3d target,
                                                          std::span<const JointRange> ranges,
                                                          std::span<const double> near) noexcept {
  std::array<std::array<double, 3>, 4> branches{};
  std::array<double, 4> travel{};
  std::size_t count = 0;
  for (const double unbounded_first : first_hinge_angles(leg, target, near[0])) {
    const double first = wrap_into(unbounded_first, near[0], ranges[0]);
    const PlanePoint p = in_leg_plane(leg, target, first);
    const double bend = bend_to_span(leg, p);
    for (const double side : {1.0, -1.0}) {
      const double third = wrap_into(third_angle_for(leg, side * bend), near[2], ranges[2]);
      branches[count] = {first, wrap_into(aim_bent_leg(leg, p, third), near[1], ranges[1]), third};
      travel[count] = length(vector_of(branches[count]) - Vec3d{near[0], near[1], near[2]});
      for (std::size_t i = count++; i > 0 && travel[i] < travel[i - 1]; --i) {
        std::swap(travel[i], travel[i - 1]);
        std::swap(branches[i], branches[i - 1]);
      }
    }
  }
  return branches;
}

}  // namespace tarsus::detail
