#pragma once

#include <algorithm>
#include <array>

#include "library/Tarsus.h"
#include "tarsus/core/units.hpp"
#include "tarsus/legs/directions.hpp"
#include "tarsus/legs/posing.hpp"
#include "tarsus/legs/walker.hpp"

namespace tarsus::firmware {

[[nodiscard]] inline Vec3d to_vec3(Vector v) noexcept { return {v.x, v.y, v.z}; }

/// Takes a standing robot from pose to pose. The body and the feet go in straight lines, and every
/// frame is solved, so that planted feet stay where they are and the robot keeps its balance.
class PoseFollower {
 public:
  explicit PoseFollower(const tarsus::Robot& robot)
      : robot_(robot), solver_(robot), goal_{.feet = std::vector<Vec3d>(robot.legs().size())} {}

  /// Moves on toward `pose`, from a walker that is at rest. Returns the angles, or nothing if the
  /// pose or the next step to it has no solution; refusal() then says why.
  std::span<const double> follow(const WalkState& standing, const Pose& pose, double seconds) {
    const double span = robot_.legs().front().span;
    Offsets wanted{to_vec3(pose.shift), Vec3d{pose.roll, pose.pitch, pose.yaw} * span};
    for (std::size_t i = 0; i < robot_.legs().size(); ++i) wanted[2 + i] = to_vec3(pose.feet[i]);
    if (solve(standing, wanted).empty()) return {};

    double farthest = 0;
    for (std::size_t i = 0; i < wanted.size(); ++i)
      farthest = std::max(farthest, length(wanted[i] - at_[i]));
    const double most = kSpansASecond * span * seconds;
    has_arrived_ = farthest <= most;
    for (std::size_t i = 0; i < wanted.size() && !has_arrived_; ++i)
      wanted[i] = lerp(at_[i], wanted[i], most / farthest);
    const std::span<const double> angles = solve(standing, wanted);
    if (!angles.empty()) at_ = wanted;
    return angles;
  }

  /// Whether the robot is as the walker left it.
  [[nodiscard]] bool is_home() const noexcept { return at_ == Offsets{}; }
  void go_home() noexcept { at_ = {}; }
  [[nodiscard]] bool has_arrived() const noexcept { return has_arrived_; }

  [[nodiscard]] std::string refusal() {
    const PoseSolution& solution = solver_.solve(goal_);
    const std::string start = "the pose, or the way to it, is impossible: ";
    if (!solution.failure) {
      const auto leg = std::ranges::max_element(solution.legs, {}, &PosedLeg::shortfall);
      return start + robot_.legs()[leg - solution.legs.begin()].name + " falls short by " +
             format_millimetres(leg->shortfall);
    }
    const PoseFailure& failure = *solution.failure;
    return start + std::string(outcome_name(robot_, solution)) +
           (failure.fault == PoseFault::kCollision ? ", of " + link_names(robot_, {failure.links})
            : failure.leg                          ? ", at " + robot_.legs()[*failure.leg].name
                                                   : "");
  }

 private:
  static constexpr double kSpansASecond = 0.5;

  /// The body's shift, its roll, pitch and yaw times a leg's span, and each foot's shift.
  using Offsets = std::array<Vec3d, 2 + kMostLegs>;

  // In a frame on the ground under the body, and turned as it is.
  std::span<const double> solve(const WalkState& standing, const Offsets& offsets) {
    const Vec3d forward = robot_.forward();
    const Vec3d left = cross(detail::kZUp, forward);
    const auto along_axes = [&](Vec3d v) {
      return forward * v.x + left * v.y + detail::kZUp * v.z;
    };
    const Vec3d turn = offsets[1] / robot_.legs().front().span;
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
  PoseSolver solver_;
  PoseGoal goal_;
  Offsets at_{};
  bool has_arrived_ = true;
};

}  // namespace tarsus::firmware
