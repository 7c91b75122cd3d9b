#include "tarsus/ik/reach.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tarsus/ik/joint_frames.hpp"

// Chain IK on ball joints by damped least squares, with the damping adapted as in
// Levenberg-Marquardt. It spreads the bend evenly, where cyclic coordinate descent curls the end.

namespace tarsus {
namespace {

constexpr int kMostReachSteps = 64;
/// Fractions of the chain's length: near enough to stop, and the most that one step tries to gain.
constexpr double kNearEnough = 1e-6;
constexpr double kLongestStep = 0.25;

Quatd from_rotation_vector(Vec3d radians) { return normalized(Quatd::from_parts(radians / 2, 1)); }

Quatd limited(Quatd delta, double limit) {
  if (limit >= kPi) return delta;
  const auto [axis, radians] = to_axis_angle(delta);
  return radians > limit ? Quatd::from_axis_angle(axis, limit) : delta;
}

}  // namespace

Result<Reach> Reach::create(const Skeleton& skeleton, int start, int tip) {
  const auto is_joint = [&](int joint) {
    return joint >= 0 && std::cmp_less(joint, skeleton.joint_count());
  };
  if (!is_joint(start) || !is_joint(tip)) {
    return failure(ErrorCode::kInvalidArgument, "the chain has a joint that the skeleton lacks");
  }
  if (!detail::is_above(skeleton, start, tip)) {
    return failure(ErrorCode::kInvalidArgument, "'" + skeleton.joints()[start].name +
                                                    "' is not an ancestor of '" +
                                                    skeleton.joints()[tip].name + "'");
  }
  Reach reach;
  reach.tip_ = tip;
  for (int joint = tip; joint != start;) {
    joint = detail::parent_of(skeleton, joint);
    reach.links_.push_back({joint});
  }
  std::ranges::reverse(reach.links_);
  return reach;
}

Vec3d Reach::place_links() noexcept {
  Vec3d position = links_.front().position;
  Quatd carried;
  for (Link& link : links_) {
    link.position = position;
    link.carried = carried;
    carried = carried * link.delta;
    position += rotate(carried, link.bone);
  }
  return position;
}

// Damped least squares. With ball joints the normal matrix is 3 x 3 however long the chain is.
void Reach::step(Vec3d tip, Vec3d error, double damping, double limit) noexcept {
  Vec3d x{damping, 0, 0};
  Vec3d y{0, damping, 0};
  Vec3d z{0, 0, damping};
  for (const Link& link : links_) {
    const Vec3d arm = tip - link.position;
    const double squared = dot(arm, arm);
    x += Vec3d{squared, 0, 0} - arm * arm.x;
    y += Vec3d{0, squared, 0} - arm * arm.y;
    z += Vec3d{0, 0, squared} - arm * arm.z;
  }
  const Vec3d force =
      (cross(y, z) * error.x + cross(z, x) * error.y + cross(x, y) * error.z) / dot(x, cross(y, z));
  for (Link& link : links_) {
    const Vec3d radians = rotate(conjugate(link.carried), cross(tip - link.position, force));
    link.delta = limited(normalized(from_rotation_vector(radians) * link.delta), limit);
  }
}

float Reach::solve(const ReachGoal& goal, Pose& pose) noexcept {
  Mat4d matrix = detail::matrix_in(pose, detail::parent_of(pose.skeleton(), links_.front().joint));
  double span = 0;
  for (Link& link : links_) {
    const int next = &link == &links_.back() ? tip_ : (&link)[1].joint;
    const Quatd parent = detail::orientation_of(matrix);
    matrix = matrix * to_matrix(cast<double>(pose.get(link.joint)));
    const Vec3d bone = matrix.linear() * cast<double>(pose.get(next).translation);
    link = {.joint = link.joint, .parent = parent, .bone = bone, .position = matrix.column(3)};
    span += length(bone);
  }

  const Vec3d target = cast<double>(goal.target);
  const double limit = std::max(goal.limit, 0.0F);
  Vec3d tip = place_links();
  double miss = length(target - tip);
  if (!(goal.weight > 0 && span > 0 && std::isfinite(miss))) return static_cast<float>(miss);

  // A straight chain cannot tell which way to buckle towards a target on its own line.
  const Vec3d line = tip - links_.front().position;
  if (length(line) > span * (1 - kNearEnough) && dot(line, target - tip) < 0 &&
      length(cross(line, target - tip)) < span * miss / 100) {
    const double curl = std::sqrt(miss / span) / static_cast<double>(links_.size());
    for (Link& link : links_)
      link.delta = limited(from_rotation_vector(any_perpendicular(line) * curl), limit);
    tip = place_links();
    miss = length(target - tip);
    for (Link& link : links_) link.best = link.delta;
  }

  double damping = 0.05;
  for (int steps = 0; steps < kMostReachSteps && miss > kNearEnough * span; ++steps) {
    const double step_length = std::min(miss, kLongestStep * span);
    step(tip, (target - tip) * (step_length / miss),
         damping * step_length * span * static_cast<double>(links_.size()), limit);
    const double new_miss = length(target - place_links());
    const bool is_better = new_miss < miss;
    for (Link& link : links_)
      (is_better ? link.best : link.delta) = is_better ? link.delta : link.best;
    damping *= is_better ? 0.7 : 4;
    miss = std::min(miss, new_miss);
    tip = place_links();
  }

  for (Link& link : links_) {
    if (goal.weight < 1) link.delta = slerp(Quatd{}, link.delta, goal.weight);
    detail::rotate_joint(pose, link.joint, link.parent, link.delta);
  }
  return static_cast<float>(length(target - place_links()));
}

}  // namespace tarsus
