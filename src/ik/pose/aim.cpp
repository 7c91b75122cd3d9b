#include "tarsus/ik/aim.hpp"

#include <algorithm>
#include <cmath>

#include "tarsus/ik/joint_frames.hpp"

// Aim (look-at) IK, spread over a chain in one pass from its top. Each joint takes a yaw and a
// pitch and not a shortest arc, which would roll the head.

namespace tarsus {
namespace {

struct AimRay {
  Vec3d start;
  Vec3d direction;
};

AimRay aim_ray(const Mat4d& last, const AimGoal& goal) {
  return {transform_point(last, cast<double>(goal.offset)),
          normalized(last.linear() * cast<double>(goal.forward))};
}

/// The point of the line that is as far from the pivot as the target is, relative to the pivot:
/// what a rotation about the pivot must carry onto the target.
Vec3d point_to_carry(const AimRay& line, Vec3d pivot, double distance) {
  const Vec3d start = line.start - pivot;
  const double along = dot(start, line.direction);
  const double squared = along * along + distance * distance - dot(start, start);
  return start + line.direction * std::max(std::sqrt(std::max(squared, 0.0)) - along, 0.0);
}

double elevation(Vec3d v, Vec3d up) { return atan2(dot(v, up), length(cross(v, up))); }

/// `fraction` of the rotation from one direction to another, as a pitch and then a yaw.
Quatd yaw_and_pitch(Vec3d from, Vec3d to, Vec3d up, double fraction, double limit) {
  const double yaw = detail::angle_about(up, from, to);
  const double pitch = elevation(to, up) - elevation(from, up);
  Vec3d across = cross(from, up);
  if (dot(across, across) <= 1e-14 * dot(from, from)) across = cross(to, up);
  const double angle = std::sqrt(yaw * yaw + pitch * pitch);
  const double part = angle * fraction > limit ? limit / angle : fraction;
  return normalized(Quatd::from_axis_angle(up, yaw * part) *
                    Quatd::from_axis_angle(normalized(across), pitch * part));
}

}  // namespace

float solve_aim(std::span<const AimJoint> joints, const AimGoal& goal, Pose& pose) noexcept {
  if (joints.empty()) return 0;
  const Vec3d up = normalized(cast<double>(goal.up));
  const Vec3d target = cast<double>(goal.target);
  const double weight =
      goal.weight > 0 && std::isfinite(dot(target, target)) ? std::min(goal.weight, 1.0F) : 0;
  double weight_left = 0;
  for (const AimJoint& joint : joints) weight_left += std::max(joint.share, 0.0F);

  // The line is carried by the full rotations, of which the pose takes only `weight`.
  AimRay line = aim_ray(detail::matrix_in(pose, joints.back().joint), goal);
  Transformd untaken;
  for (const auto& [joint, share, limit] : joints) {
    if (!(share > 0 && weight > 0)) continue;
    const Mat4d parent = detail::matrix_in(pose, detail::parent_of(pose.skeleton(), joint));
    const Vec3d posed = transform_point(parent, cast<double>(pose.get(joint).translation));
    const Vec3d pivot = transform_point(untaken, posed);
    const Quatd delta =
        yaw_and_pitch(point_to_carry(line, pivot, length(target - pivot)), target - pivot, up,
                      std::min(share / weight_left, 1.0), std::max(limit, 0.0F));
    weight_left = std::max<double>(weight_left - share, 1e-30);
    line = {pivot + rotate(delta, line.start - pivot), rotate(delta, line.direction)};

    const Quatd taken =
        slerp(Quatd{}, conjugate(untaken.rotation) * delta * untaken.rotation, weight);
    detail::rotate_joint(pose, joint, detail::orientation_of(parent), taken);
    untaken.rotation = normalized(delta * untaken.rotation * conjugate(taken));
    untaken.translation = pivot - rotate(untaken.rotation, posed);
  }

  line = aim_ray(detail::matrix_in(pose, joints.back().joint), goal);
  const Vec3d to_target = target - line.start;
  return static_cast<float>(
      atan2(length(cross(line.direction, to_target)), dot(line.direction, to_target)));
}

}  // namespace tarsus
