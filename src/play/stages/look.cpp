#include "play/stages/look.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "play/easing.hpp"
#include "play/graph/graph_data.hpp"
#include "play/names.hpp"
#include "tarsus/core/names.hpp"
#include "tarsus/ik/joint_frames.hpp"

// Look-at: aim IK down the spine, towards a yaw and a pitch that follow the target through a
// spring.

namespace tarsus::detail {
namespace {

/// The nearest of the level axes if that is within 25 degrees, since rigs are built along one and
/// their feet only roughly so.
Vec3d snapped_to_axis(Vec3d way) {
  for (const Vec3d axis : {Vec3d{0, 0, 1}, Vec3d{0, 0, -1}, Vec3d{1, 0, 0}, Vec3d{-1, 0, 0}}) {
    if (dot(axis, way) > 0.9) return axis;
  }
  return way;
}

/// The way that a rig faces at rest: that of its toes from its ankles, or of its head from its
/// spine if that is far, or else +z. On more than two legs the head comes first.
Vec3d rest_facing(const Skeleton& skeleton, int head, std::span<const std::vector<int>> legs,
                  double size) {
  const Pose rest(skeleton);
  const auto level = [&](int joint) { return matrix_in(rest, joint).column(3) * Vec3d{1, 0, 1}; };
  Vec3d of_legs;
  for (const std::vector<int>& leg : legs) of_legs += level(leg.back()) - level(leg.front());
  Vec3d of_named_toes;
  Vec3d of_head;
  double spine_joints = 0;
  for (int joint = 0; std::cmp_less(joint, rest.joint_count()); ++joint) {
    const int parent = parent_of(skeleton, joint);
    // A root may lie at the origin, far from its body.
    if (parent < 0) continue;
    if (is_ankle_name(skeleton.joints()[parent].name))
      of_named_toes += level(joint) - level(parent);
    if (joint == head || !is_above(skeleton, joint, head)) continue;
    of_head += level(head) - level(joint);
    ++spine_joints;
  }
  if (length(of_head) <= spine_joints * size / 5) of_head = {};
  for (const Vec3d way : {legs.size() > 2 ? of_head : Vec3d{}, of_legs, of_named_toes, of_head}) {
    if (length(way) > size / 50) return snapped_to_axis(normalized(way));
  }
  return {0, 0, 1};
}

}  // namespace

Result<LookAt> make_look_at(const Skeleton& skeleton, const GraphLook& description,
                            std::span<const std::vector<int>> legs, double size, Vec3d front,
                            std::span<const Pose> poses) {
  if (description.joints.empty())
    return failure(ErrorCode::kBadInput, "'joints' must name at least the head");
  if (!(description.limit >= 0 && description.smoothing >= 0)) {
    return failure(ErrorCode::kBadInput, "the limit and the smoothing must not be negative");
  }
  // A spring covers half its way in about 0.6 of its horizon.
  LookAt look{.limit = description.limit, .horizon = std::max(description.smoothing / 0.6, 1e-6)};
  for (const std::string& name : description.joints) {
    const Result<int> joint = joint_by_name(skeleton, name);
    if (!joint) return failure(joint.error());
    if (!look.joints.empty() && !is_above(skeleton, look.joints.back().joint, *joint)) {
      return failure(
          ErrorCode::kBadInput,
          "'" + name + "' is not below the joint before it; list them from the spine to the head");
    }
    look.joints.push_back({*joint, static_cast<float>(look.joints.size() + 1)});
  }
  if (description.forward == Vec3{} && !poses.empty()) {
    Vec3d sum;
    for (const Pose& pose : poses) {
      const Mat4d head = matrix_in(pose, look.joints.back().joint);
      sum += normalized(affine_inverse(head).value_or(Mat4d{}).linear() * front);
    }
    look.ahead = front;
    look.forward = cast<float>(normalized(sum));
    return look;
  }
  const Vec3d forward = description.forward == Vec3{}
                            ? rest_facing(skeleton, look.joints.back().joint, legs, size)
                            : cast<double>(description.forward);
  look.ahead = normalized(forward * Vec3d{1, 0, 1});
  if (!(length(look.ahead) > 0.5))
    return failure(ErrorCode::kBadInput, "'forward' must not be zero or upright");
  const std::optional<Mat4d> to_head =
      affine_inverse(matrix_in(Pose(skeleton), look.joints.back().joint));
  if (!to_head) return failure(ErrorCode::kBadInput, "the head's scale is zero in the rest pose");
  look.forward = cast<float>(normalized(to_head->linear() * forward));
  return look;
}

void run_look(const StageFrame& frame, Pose& pose) noexcept {
  constexpr Vec3d kUp{0, 1, 0};
  constexpr double kFar = 1e4;
  constexpr double kLeastWeight = 1e-4;
  const LookAt& look = *GraphAccess::data(*frame.graph).look;
  auto& [target, is_wanted, gaze] = frame.state_as<LookState>();
  if ((is_wanted == 0 && gaze.value.z < kLeastWeight) ||
      !are_sane({length(gaze.value), length(gaze.rate)})) {
    gaze = {};
    return;
  }
  const Vec3d head = matrix_in(pose, look.joints.back().joint).column(3);
  Vec3d wanted;
  if (is_wanted != 0 && are_sane({length(target)})) {
    const Vec3d way = step_between(frame.source->root, {target}).position - head;
    wanted = {angle_about(kUp, look.ahead, way), atan2(way.y, length(cross(way, kUp))), 0};
    if (const double angle = length(wanted); angle > look.limit) wanted *= look.limit / angle;
    wanted.z = 1;
  }
  ease(gaze, wanted, look.horizon, frame.seconds);

  // Aim along the direction, at a point so far that the head's own sway does not matter.
  const auto [rise, run] = sin_cos(gaze.value.y);
  const Vec3d way = turned(look.ahead, gaze.value.x) * run + kUp * rise;
  solve_aim(look.joints,
            {.target = cast<float>(head + way * kFar),
             .forward = look.forward,
             .weight = static_cast<float>(gaze.value.z)},
            pose);
}

}  // namespace tarsus::detail
