#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "legs/robots.hpp"

// Judges a walk with none of the library's kinematics or geometry.

namespace tarsus::test {

/// Each link's frame in the world. Requires that a mimic joint is revolute, and follows a driven
/// one.
inline std::vector<Transformd> links_in_world(const Robot& robot, const Transformd& body,
                                              std::span<const double> angles) {
  std::vector<Transformd> frames{body};
  std::size_t next = 0;
  for (const Link& link : robot.links().subspan(1)) {
    Transformd joint;
    if (link.joint.kind == JointKind::kRevolute) {
      const std::optional<Mimic>& mimic = link.joint.mimic;
      const double half =
          (mimic ? mimic->multiplier * angles[*robot.find_joint(mimic->joint)] + mimic->offset
                 : angles[next++]) /
          2;
      joint.rotation = Quatd::from_parts(link.joint.axis * std::sin(half), std::cos(half));
    } else if (link.joint.kind == JointKind::kPrismatic) {
      joint.translation = link.joint.axis * angles[next++];
    }
    frames.push_back(frames[link.parent] * link.origin * joint);
  }
  return frames;
}

inline Vec3d weight_of(const Robot& robot, std::span<const Transformd> frames) {
  Vec3d centre;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    centre += transform_point(frames[i], robot.links()[i].centre_of_mass) *
              (robot.links()[i].mass / robot.mass());
  }
  return centre;
}

/// By trying every pair of feet as an edge. Exact inside; outside, only its sign is.
inline double margin_by_pairs(std::span<const Vec3d> feet, Vec3d centre) {
  double margin = feet.size() < 3 ? -1 : std::numeric_limits<double>::infinity();
  for (const Vec3d a : feet) {
    for (const Vec3d b : feet) {
      if (a == b) continue;
      const auto left = [&](Vec3d p) {
        return cross(b - a, p - a).z / std::hypot(b.x - a.x, b.y - a.y);
      };
      if (std::ranges::all_of(feet, [&](Vec3d p) { return left(p) > -1e-12; }))
        margin = std::min(margin, left(centre));
    }
  }
  return margin;
}

struct WalkVerdict {
  double slip = 0;
  double margin = std::numeric_limits<double>::infinity();
  /// As a share of the joint's top speed.
  double joint_speed = 0;
  /// Radians, in one frame.
  double largest_step = 0;
  double past_limits = 0;
  /// How far a planted foot is from the ground, and any foot below it.
  double hover = 0;
  double dig = 0;
  int steps = 0;

  void judge_joints(const Robot& robot, const RobotFrame& before, const RobotFrame& frame) {
    for (std::size_t i = 0; i < frame.angles.size(); ++i) {
      const RobotJoint& joint = robot.joints()[i];
      const double step = std::abs(frame.angles[i] - before.angles[i]);
      largest_step = std::max(largest_step, step);
      if (step > 0)
        joint_speed = std::max(joint_speed, step / (frame.time - before.time) / joint.max_speed);
      past_limits = std::max(
          {past_limits, joint.range.lower - frame.angles[i], frame.angles[i] - joint.range.upper});
    }
  }
};

inline WalkVerdict judge_walk(const Robot& robot, std::span<const RobotFrame> frames,
                              const std::function<double(double, double)>& ground = {}) {
  WalkVerdict verdict;
  std::vector<Vec3d> landed(robot.legs().size());
  std::vector<Quatd> faced(landed.size());
  for (std::size_t index = 0; index < frames.size(); ++index) {
    const RobotFrame& frame = frames[index];
    const RobotFrame& before = frames[index == 0 ? 0 : index - 1];
    const std::vector<Transformd> links = links_in_world(robot, frame.body, frame.angles);
    std::vector<Vec3d> down;
    for (std::size_t i = 0; i < landed.size(); ++i) {
      const Vec3d foot = links[robot.legs()[i].tip].translation;
      const double height =
          foot.z - robot.legs()[i].foot_radius - (ground ? ground(foot.x, foot.y) : 0);
      verdict.dig = std::max(verdict.dig, -height);
      if (!frame.planted[i]) continue;
      const Quatd facing = links[robot.legs()[i].tip].rotation;
      const Quatd turn = facing * conjugate(std::exchange(faced[i], facing));
      if (index == 0 || !before.planted[i]) {
        landed[i] = foot;
      } else if (frame.is_trotting) {
        // A ball's centre goes on by its radius for each radian that it turns about a level axis.
        const Vec3d sine = Vec3d{turn.x, turn.y, turn.z} * (turn.w < 0 ? -1.0 : 1.0);
        const double radians = 2 * std::asin(length(sine)) / std::max(length(sine), 1e-300);
        landed[i] += cross(sine * radians, Vec3d{0, 0, robot.legs()[i].foot_radius});
      }
      verdict.steps += before.planted[i] ? 0 : 1;
      verdict.slip = std::max(verdict.slip, length(foot - landed[i]));
      verdict.hover = std::max(verdict.hover, std::abs(height));
      down.push_back(foot);
    }
    verdict.margin = std::min(verdict.margin, margin_by_pairs(down, weight_of(robot, links)));
    verdict.judge_joints(robot, before, frame);
  }
  return verdict;
}

inline void expect_sound(const WalkVerdict& verdict, bool is_static) {
  EXPECT_LT(verdict.slip, 1e-6);
  EXPECT_LT(verdict.hover, 1e-6);
  EXPECT_LE(verdict.past_limits, 0);
  EXPECT_LE(verdict.joint_speed, 1 + 1e-9);
  EXPECT_TRUE(!is_static || verdict.margin > 0) << verdict.margin;
}

/// A minute of changing commands with each gait. The robot must then still get somewhere.
inline void expect_every_gait_to_be_sound(const Robot& robot, std::uint64_t seed = 1) {
  for (const std::string_view name : gait_names(robot)) {
    SCOPED_TRACE(robot.name() + " " + std::string(name) + " " + std::to_string(seed));
    Walker walker = Walker::create(robot, make_gait(robot, name).value()).value();
    ASSERT_EQ(walker.is_static(), name != "trot" || robot.legs().size() >= 6);
    const WalkRecording walk =
        record_walk(walker, changing_commands(robot, 60, seed), 60, 50).value();
    const WalkVerdict verdict = judge_walk(robot, walk.frames);
    expect_sound(verdict, walker.is_static());
    EXPECT_LT(verdict.dig, 1e-6);
    EXPECT_GT(verdict.steps, 15);

    const WalkCommand onward{.forward = robot.legs().front().span};
    for (int second = 0; second < 20; ++second) walker.tick(onward, 1);
    EXPECT_GT(walker.state().distance - walk.distance,
              0.4 * 20 * onward.forward * walker.state().speed_share);
  }
}

}  // namespace tarsus::test
