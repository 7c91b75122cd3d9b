#include "tarsus/ik/two_bone.hpp"

#include <algorithm>
#include <cmath>

#include "tarsus/ik/joint_frames.hpp"
#include "tarsus/ik/triangle.hpp"

// Analytic two-bone IK, with a pole target and soft IK. The bend comes from the law of cosines, and
// a shortest arc then swings the limb onto the target. Unlike the usual solver, it does not need
// the bones to lie in the plane of the hinge.

namespace tarsus {
namespace {

/// A limb in model space.
struct LimbShape {
  Quatd above_start;
  Quatd above_middle;
  Quatd middle;
  Vec3d origin;
  Vec3d upper;
  Vec3d lower;
};

LimbShape shape_of(const Pose& pose, const Limb& limb) {
  using detail::matrix_in;
  const int above_start = detail::parent_of(pose.skeleton(), limb.start);
  const int above_middle = detail::parent_of(pose.skeleton(), limb.middle);
  const Mat4d base = matrix_in(pose, above_start);
  const Mat4d carrier = base * matrix_in(pose, above_middle, above_start);
  const Mat4d middle = carrier * matrix_in(pose, limb.middle, above_middle);
  const Vec3d origin = transform_point(base, cast<double>(pose.get(limb.start).translation));
  return {detail::orientation_of(base),
          detail::orientation_of(carrier),
          detail::orientation_of(middle),
          origin,
          middle.column(3) - origin,
          middle.linear() * matrix_in(pose, limb.end, limb.middle).column(3)};
}

Vec3d bending_axis(const LimbShape& shape, Vec3 hinge) {
  if (hinge != Vec3{}) return normalized(rotate(shape.middle, cast<double>(hinge)));
  const Vec3d across = cross(normalized(shape.upper), normalized(shape.lower));
  return length(across) > 1e-5 ? normalized(across) : any_perpendicular(shape.upper);
}

/// Follows `distance` up to the soft part of the span, then nears the span without reaching it.
double softened(double distance, double span, double softness) {
  const double soft = span * std::clamp(softness, 0.0, 1.0);
  if (!(soft > 0) || distance <= span - soft) return distance;
  const double into = (distance - (span - soft)) / soft;
  return span - soft + soft * into / std::sqrt(1 + into * into);
}

/// The rotation about the axis that makes the limb span `distance`, by the law of cosines in the
/// plane of the hinge. The bones need not lie in that plane.
double bend_for(const LimbShape& shape, Vec3d axis, double distance, double softness) {
  const double along = dot(axis, shape.upper + shape.lower);
  const double a = length(cross(axis, shape.upper));
  const double b = length(cross(axis, shape.lower));
  if (!(a * b > 0)) return 0;
  const double wanted = softened(distance, std::sqrt((a + b) * (a + b) + along * along), softness);
  const double bend = detail::two_bone_bend(a, b, wanted * wanted - along * along);
  return bend - detail::angle_about(axis, shape.upper, shape.lower);
}

}  // namespace

Vec3 hinge_in(const Pose& pose, const Limb& limb) noexcept {
  const LimbShape shape = shape_of(pose, limb);
  const Vec3d across = cross(normalized(shape.upper), normalized(shape.lower));
  return cast<float>(rotate(conjugate(shape.middle), across));
}

float solve_two_bone(const Limb& limb, const LimbGoal& goal, Pose& pose) noexcept {
  const LimbShape shape = shape_of(pose, limb);
  const Vec3d to_target = cast<double>(goal.target) - shape.origin;
  const double distance = length(to_target);
  if (!(goal.weight > 0) || !std::isfinite(distance)) {
    return static_cast<float>(length(shape.upper + shape.lower - to_target));
  }

  const Vec3d axis = bending_axis(shape, limb.hinge);
  const double bend = bend_for(shape, axis, distance, goal.softness);
  Quatd fold = Quatd::from_axis_angle(axis, bend);
  const Vec3d span = shape.upper + rotate(fold, shape.lower);
  Quatd swing = shortest_arc(span, to_target);
  if (distance > 0 && (goal.pole || goal.twist != 0)) {
    const Vec3d line = to_target / distance;
    double twist = goal.twist;
    // From the hinge, not the middle joint, so that a straight limb faces somewhere too.
    const Vec3d facing = rotate(swing, cross(span, axis));
    if (goal.pole)
      twist += detail::angle_about(line, facing, cast<double>(*goal.pole) - shape.origin);
    swing = Quatd::from_axis_angle(line, twist) * swing;
  }
  if (goal.weight < 1) {
    fold = Quatd::from_axis_angle(axis, bend * goal.weight);
    swing = slerp(Quatd{}, swing, goal.weight);
  }
  detail::rotate_joint(pose, limb.middle, shape.above_middle, fold);
  detail::rotate_joint(pose, limb.start, shape.above_start, swing);
  return static_cast<float>(
      length(rotate(swing, shape.upper + rotate(fold, shape.lower)) - to_target));
}

}  // namespace tarsus
