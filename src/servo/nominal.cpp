#include <algorithm>
#include <cmath>

#include "servo/devices.hpp"
#include "tarsus/legs/walker.hpp"
#include "tarsus/servo/calibration.hpp"

// From a robot to a calibration, and back.

namespace tarsus {
namespace {

/// In degrees or millimetres: for a joint that states none.
constexpr double kGuessedSpeed = 360;
constexpr double kGuessedStroke = 100;
constexpr std::size_t kMostBoards = 48;

std::vector<double> seated_angles(const Robot& robot) {
  const std::vector<std::string_view> names = gait_names(robot);
  const Result<Walker> walker =
      make_gait(robot, names.empty() ? "" : names.front()).and_then([&](const Gait& gait) {
        return Walker::create(robot, gait, {.start_seated = true});
      });
  if (walker) return walker->state().angles;
  return {robot.rest_angles().begin(), robot.rest_angles().end()};
}

Servo nominal_servo(const RobotJoint& joint, double rest, const ServoController& controller) {
  const ServoDevice& device = device_of(controller.protocol);
  const auto [lowest, highest] = controller.range;
  Servo servo{.joint = joint.name, .prismatic = joint.kind == JointKind::kPrismatic};
  const double unit = degree_of(servo);
  const double width = joint.range.upper - joint.range.lower;
  const double stroke = std::isfinite(width) && width > 0 ? width : kGuessedStroke * unit;
  const double slope = servo.prismatic ? stroke / (highest - lowest) : device.radians_per_value;
  servo.points = {{lowest, (lowest - device.middle) * slope},
                  {highest, (highest - device.middle) * slope}};

  // A servo that cannot cover the joint's travel covers the part about the stance.
  const bool covers = width <= (highest - lowest) * slope * (1 + 1e-9);
  servo.zero = covers ? -(joint.range.lower + joint.range.upper) / 2 : -rest;
  const JointRange travel = travel_within(servo, controller.range);
  servo.limits = {std::max(travel.lower, joint.range.lower),
                  std::min(travel.upper, joint.range.upper)};
  servo.max_speed = std::isfinite(joint.max_speed) ? joint.max_speed : kGuessedSpeed * unit;
  servo.measured = false;
  return servo;
}

}  // namespace

Calibration nominal_calibration(const Robot& robot, ServoController controller) {
  const ServoDevice& device = device_of(controller.protocol);
  const std::vector<double> seated = seated_angles(robot);
  Calibration calibration{.controller = std::move(controller), .robot = robot};
  std::vector<PwmBoard>& boards = calibration.controller.boards;
  for (std::size_t i = 0; i < robot.joints().size(); ++i) {
    const RobotJoint& joint = robot.joints()[i];
    Servo servo = nominal_servo(joint, robot.rest_angles()[i], calibration.controller);
    // Ids are counted from 1 by custom.
    servo.channel = joint.channel.value_or(static_cast<int>(i) + (device.pulses ? 0 : 1));
    servo.park = std::min(std::max(seated[i], servo.limits.lower), servo.limits.upper);
    while (!boards.empty() && boards.size() < kMostBoards &&
           servo.channel >= device.channels * static_cast<int>(boards.size())) {
      boards.push_back({boards.back().address + 1});
    }
    calibration.servos.push_back(std::move(servo));
  }
  return calibration;
}

Result<Robot> limited_by(const Robot& robot, const Calibration& calibration) {
  if (calibration.servos.size() != robot.joints().size()) {
    return failure(ErrorCode::kInvalidArgument, "the calibration is of another robot");
  }
  RobotDescription description{.name = robot.name(),
                               .links = {robot.links().begin(), robot.links().end()},
                               .forward = robot.forward()};
  bool tighter = false;
  for (std::size_t i = 0; i < robot.joints().size(); ++i) {
    const Servo& servo = calibration.servos[i];
    RobotJoint& joint = description.links[robot.link_of(i)].joint;
    const double rest = robot.rest_angles()[i];
    if (rest < servo.limits.lower || rest > servo.limits.upper) {
      return failure(ErrorCode::kNoSolution, joint.name + " stands at " + joint_text(joint, rest) +
                                                 ", outside its servo's limits of " +
                                                 joint_text(joint, servo.limits.lower) + " to " +
                                                 joint_text(joint, servo.limits.upper) +
                                                 ". Choose another stance, or remount the horn");
    }
    tighter = tighter || servo.limits.lower > joint.range.lower ||
              servo.limits.upper < joint.range.upper || servo.max_speed < joint.max_speed;
    joint.range = {std::max(joint.range.lower, servo.limits.lower),
                   std::min(joint.range.upper, servo.limits.upper)};
    joint.max_speed = std::min(joint.max_speed, servo.max_speed);
  }
  if (!tighter) return robot;
  for (const Leg& leg : robot.legs()) {
    description.feet.push_back(
        {.link = robot.links()[leg.tip].name, .radius = leg.foot_radius, .leg = leg.name});
  }
  description.stance_angles.emplace(robot.rest_angles().begin(), robot.rest_angles().end());
  return Robot::create(std::move(description));
}

}  // namespace tarsus
