#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "library/Tarsus.h"
#include "tarsus/core/units.hpp"
#include "tarsus/legs/directions.hpp"
#include "tarsus/legs/posing.hpp"
#include "tarsus/legs/walker.hpp"

namespace tarsus::firmware {

[[nodiscard]] inline Vec3d to_vec3(Vector v) noexcept { return {v.x, v.y, v.z}; }

/// Takes a standing robot from pose to pose. Every frame on the way is solved, so that planted feet
/// stay where they are and the robot keeps its balance.
class PoseFollower {
 public:
  explicit PoseFollower(const tarsus::Robot& robot)
      : robot_(robot),
        span_(robot.legs().front().span),
        solver_(robot),
        goal_{.feet = std::vector<Vec3d>(robot.legs().size())} {}

  /// Moves on toward `pose`, from a walker that is at rest. Returns the angles, or nothing if the
  /// pose or the next step to it has no solution; refusal() then says why.
  std::span<const double> follow(const WalkState& standing, const Pose& pose, double seconds) {
    Offsets wanted{to_vec3(pose.shift), Vec3d{pose.roll, pose.pitch, pose.yaw} * span_};
    for (std::size_t i = 0; i < robot_.legs().size(); ++i) wanted[2 + i] = to_vec3(pose.feet[i]);
    is_buried_ = std::ranges::any_of(pose.feet, [](Vector foot) { return foot.z < 0; });
    if (is_buried_ || solve(standing, wanted).empty()) return {};

    Offsets next = waypoint(wanted);
    double farthest = 0;
    for (std::size_t i = 0; i < next.size(); ++i)
      farthest = std::max(farthest, length(next[i] - at_[i]));
    const double most = kSpansASecond * span_ * seconds;
    for (std::size_t i = 0; i < next.size() && farthest > most; ++i)
      next[i] = lerp(at_[i], next[i], most / farthest);
    const std::span<const double> angles = solve(standing, next);
    if (!angles.empty()) at_ = next;
    has_arrived_ = at_ == wanted;
    return angles;
  }

  /// Whether the robot is as the walker left it.
  [[nodiscard]] bool is_home() const noexcept { return at_ == Offsets{}; }
  void go_home() noexcept { at_ = {}; }
  [[nodiscard]] bool has_arrived() const noexcept { return has_arrived_; }

  [[nodiscard]] std::string refusal() {
    if (is_buried_) return "a foot cannot go below the ground: raise the body instead";
    const PoseSolution& solution = solver_.solve(goal_);
    const std::string start = "in the pose, or on the way to it, ";
    const auto shortest = std::ranges::max_element(solution.legs, {}, &PosedLeg::shortfall);
    if (!solution.failure || (shortest->shortfall > 0 && is_of_support(*solution.failure))) {
      return start + robot_.legs()[shortest - solution.legs.begin()].name + " falls short by " +
             format_millimetres(shortest->shortfall);
    }
    return start + cause_of(*solution.failure);
  }

 private:
  static constexpr double kSpansASecond = 0.5;
  /// Spans: a foot moves across only at this height or more.
  static constexpr double kLift = 0.05;

  /// The body's shift, its roll, pitch and yaw times a leg's span, and each foot's shift.
  using Offsets = std::array<Vec3d, 2 + kMostLegs>;

  static bool is_of_support(const PoseFailure& failure) {
    return failure.fault >= PoseFault::kTooFewFeet && failure.fault <= PoseFault::kOffBalance;
  }

  [[nodiscard]] std::string cause_of(const PoseFailure& failure) const {
    if (failure.fault == PoseFault::kBadRequest) return "a number is not finite, or is absurd";
    if (is_of_support(failure)) return "the robot would tip over: shift the body over its feet";
    if (failure.fault == PoseFault::kCollision)
      return link_names(robot_, {failure.links}) + " would collide";
    const Leg& leg = robot_.legs()[failure.leg.value_or(0)];
    if (failure.fault == PoseFault::kJointRange) {
      const RobotJoint& joint = robot_.joints()[leg.joints[failure.joint]];
      return joint.name + " would be past its limit, at " + joint_text(joint, failure.amount);
    }
    const bool is_folded =
        failure.fault == PoseFault::kFemurTooLong || failure.fault == PoseFault::kTibiaTooLong;
    return leg.name + (is_folded ? " cannot fold so far, by " : " would be in the ground, by ") +
           format_millimetres(failure.amount);
  }

  /// A foot that is to stand elsewhere steps there: up, across and down. They do so one at a time.
  [[nodiscard]] Offsets waypoint(Offsets wanted) const {
    const double lift = kLift * span_;
    bool is_one_stepping = false;
    for (std::size_t i = 2; i < wanted.size(); ++i) {
      const Vec3d at = at_[i];
      const bool is_over = detail::without_z(wanted[i] - at) == Vec3d{};
      if (is_over) {
        is_one_stepping = is_one_stepping || (wanted[i].z == 0 && at.z > 0);
      } else if (at.z >= lift) {
        is_one_stepping = is_one_stepping || wanted[i].z < lift;
        wanted[i].z = std::max(wanted[i].z, lift);
      } else if (wanted[i].z >= lift) {
        wanted[i] = {at.x, at.y, lift};
      } else {
        wanted[i] = {at.x, at.y, std::exchange(is_one_stepping, true) ? at.z : lift};
      }
    }
    return wanted;
  }

  // In a frame on the ground under the body, and turned as it is.
  std::span<const double> solve(const WalkState& standing, const Offsets& offsets) {
    const Vec3d forward = robot_.forward();
    const Vec3d left = cross(detail::kZUp, forward);
    const auto along_axes = [&](Vec3d v) {
      return forward * v.x + left * v.y + detail::kZUp * v.z;
    };
    const Vec3d turn = offsets[1] / span_;
    const Vec3d origin = detail::kZUp * robot_.stance()->height;
    goal_.body = {origin + along_axes(offsets[0]), Quatd::from_axis_angle(detail::kZUp, turn.z) *
                                                       Quatd::from_axis_angle(left, turn.y) *
                                                       Quatd::from_axis_angle(forward, turn.x)};
    for (std::size_t i = 0; i < goal_.feet.size(); ++i) {
      const Leg& leg = robot_.legs()[i];
      std::array<double, kMaxChainJoints> values{};
      for (std::size_t j = 0; j < leg.joints.size(); ++j)
        values[j] = standing.angles[leg.joints[j]];
      const Vec3d foot = leg.chain.tip(std::span(values).first(leg.joints.size())).translation;
      goal_.feet[i] = Vec3d{foot.x, foot.y, leg.foot_radius} + along_axes(offsets[2 + i]);
    }
    const PoseSolution& solution = solver_.solve(goal_);
    const auto is_short = [](const PosedLeg& leg) { return leg.shortfall > 0; };
    if (solution.failure || std::ranges::any_of(solution.legs, is_short)) return {};
    return solution.angles;
  }

  tarsus::Robot robot_;
  double span_;
  PoseSolver solver_;
  PoseGoal goal_;
  Offsets at_{};
  bool has_arrived_ = true;
  bool is_buried_ = false;
};

}  // namespace tarsus::firmware
