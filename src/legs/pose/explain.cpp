#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "legs/geometry.hpp"
#include "legs/pose/workspace.hpp"
#include "tarsus/core/euler.hpp"
#include "tarsus/core/units.hpp"

// Says why a pose fails, and searches along each axis for the least move of the body that mends it.

namespace tarsus {
namespace {

std::string range_sentence(const Robot& robot, const Leg& leg, const PoseFailure& failure) {
  const RobotJoint& joint = robot.joints()[leg.joints[failure.joint]];
  const double limit = std::clamp(failure.amount, joint.range.lower, joint.range.upper);
  return leg.name + " is out of range: " + joint.name + " would be at " +
         joint_text(joint, failure.amount) + ", " +
         joint_text(joint, std::abs(failure.amount - limit)) + " past its limit of " +
         joint_text(joint, limit) + ".";
}

std::string support_sentence(const Robot& robot, const PoseSolution& solution) {
  std::string up;
  std::size_t down = 0;
  for (std::size_t i = 0; i < solution.legs.size(); ++i) {
    if (solution.legs[i].planted) {
      down += detail::points_of_support(robot.legs()[i]);
    } else {
      up += (up.empty() ? "" : ", ") + robot.legs()[i].name;
    }
  }
  std::string text = "No support: ";
  if (solution.failure->fault == PoseFault::kTooFewFeet || down < 3) {
    text += "too few legs are down, " + std::to_string(down) + " of the 3 needed";
  } else if (solution.failure->fault == PoseFault::kSideInAir) {
    const bool left = robot.legs()[*solution.failure->leg].side == Side::kLeft;
    text += std::string("the whole ") + (left ? "left" : "right") + " side is in the air";
  } else {
    text += "the robot would tip over";
  }
  if (!up.empty()) text += " (in the air: " + up + ")";
  if (down == 0) return text + ".";
  return text + ". The centre of mass is " + format_millimetres(std::abs(solution.margin)) +
         " outside the support polygon.";
}

std::string failure_sentence(const Robot& robot, const PoseSolution& solution) {
  const PoseFailure& failure = *solution.failure;
  const std::string leg = failure.leg ? robot.legs()[*failure.leg].name : "";
  const std::string amount = format_millimetres(failure.amount);
  switch (failure.fault) {
    case PoseFault::kBadRequest:
      return "The pose needs finite numbers, a unit rotation and a target for each leg.";
    case PoseFault::kBodyBelowGround:
      return "The body is " + amount + " below the ground at the hip of " + leg + ".";
    case PoseFault::kCoxaBelowGround:
      return "The coxa of " + leg + " ends " + amount + " below the ground.";
    case PoseFault::kJointRange:
      return range_sentence(robot, robot.legs()[*failure.leg], failure);
    case PoseFault::kFemurTooLong:
    case PoseFault::kTibiaTooLong:
      return leg + " cannot fold far enough: its " +
             (failure.fault == PoseFault::kFemurTooLong ? "femur" : "tibia") + " is " + amount +
             " too long for so near a target.";
    case PoseFault::kKneeBlocked:
      return leg + " is blocked: its knee would be " + amount + " below the ground.";
    case PoseFault::kCollision:
      return link_names(robot, {failure.links}) + " would collide" +
             (failure.amount > 0 ? ", by " + amount + " or more." : ".");
    default:
      return support_sentence(robot, solution);
  }
}

std::string shortfall_sentence(const Robot& robot, const PoseSolution& solution) {
  std::string text;
  for (std::size_t i = 0; i < solution.legs.size(); ++i) {
    if (solution.legs[i].shortfall == 0) continue;
    text += (text.empty() ? "" : " ") + robot.legs()[i].name + " is in the air, " +
            format_millimetres(solution.legs[i].shortfall) + " short of its target.";
  }
  return text;
}

/// One way to move the body: along the direction, or about it.
struct Remedy {
  const char* words;
  Vec3d direction;
  bool rotates = false;
};

/// `amount` is in millimetres or degrees. For a robot that does not face x, it names the axis.
std::string advice_sentence(const Remedy& remedy, double amount, Vec3d forward) {
  const Vec3d way = remedy.direction;
  std::string text = remedy.words;
  if (forward.x != 1 && way.z == 0) {
    text += std::string(remedy.rotates ? " (about " : " (along ") +
            (way.x + way.y < 0 ? "-" : "+") + (way.x != 0 ? "x)" : "y)");
  }
  return text + " by " +
         (remedy.rotates ? format_degrees(amount * kDegree) : format_millimetres(amount / 1000)) +
         ".";
}

/// Rounded up to two significant digits, so that the advice as written is enough.
double rounded_up(double amount) {
  double step = 1e-3;
  while (amount > 100 * step) step *= 10;
  return std::ceil(amount / step) * step;
}

}  // namespace

std::string PoseSolver::explain(const PoseGoal& goal) {
  const Workspace& work = *workspace_;
  const PoseSolution& solution = solve(goal);
  const bool failed = solution.failure.has_value();
  std::string text =
      failed ? failure_sentence(work.robot, solution) : shortfall_sentence(work.robot, solution);
  const bool collides = failed && solution.failure->fault == PoseFault::kCollision;
  if (text.empty() || (failed && solution.failure->fault == PoseFault::kBadRequest)) return text;

  // Each remedy changes one of the six numbers that a pose is asked for by: x, y, z, roll, pitch
  // and yaw. So they go by the axis that is nearest to the way the robot faces.
  const Vec3d forward = std::ranges::max(std::span(detail::kCompass).first(4), {}, [&](Vec3d axis) {
    return dot(axis, work.robot.forward());
  });
  const Vec3d left = cross(detail::kZUp, forward);
  const auto [yaw, pitch, roll] = to_euler(EulerOrder::kZYX, normalized(goal.body.rotation));
  const Vec3d tilt{roll, pitch, yaw};
  const std::array<Remedy, 12> remedies{{{"Raise the body", detail::kZUp},
                                         {"Lower the body", -detail::kZUp},
                                         {"Move the body forward", forward},
                                         {"Move the body back", -forward},
                                         {"Move the body left", left},
                                         {"Move the body right", -left},
                                         {"Turn the body left", detail::kZUp, true},
                                         {"Turn the body right", -detail::kZUp, true},
                                         {"Roll the body right", forward, true},
                                         {"Roll the body left", -forward, true},
                                         {"Pitch the nose down", left, true},
                                         {"Pitch the nose up", -left, true}}};
  PoseGoal moved = goal;
  // In millimetres or degrees.
  const auto helps = [&](const Remedy& remedy, double amount) {
    moved.body = goal.body;
    if (remedy.rotates) {
      const Vec3d sum = tilt + remedy.direction * (amount * kDegree);
      moved.body.rotation = from_euler(EulerOrder::kZYX, std::array{sum.z, sum.y, sum.x});
    } else {
      moved.body.translation += remedy.direction * (amount / 1000);
    }
    const PoseSolution& trial = solve(moved);
    return failed ? !trial.failure : outcome_name(work.robot, trial) == "ok";
  };
  constexpr int kSteps = 40;
  for (int step = 1; step <= kSteps; ++step) {
    for (const Remedy& remedy : remedies) {
      const double stride = (remedy.rotates ? 60 : 1000 * work.mean_span) / kSteps;
      const double enough = stride * step;
      if (!helps(remedy, enough)) continue;
      const double least =
          rounded_up(enough - detail::largest_fitting(stride, 10, [&](double less) {
                       return helps(remedy, enough - less);
                     }));
      const double amount = helps(remedy, least) ? least : rounded_up(enough);
      if (!helps(remedy, amount)) continue;
      return text + " " + advice_sentence(remedy, amount, forward);
    }
  }
  if (collides) return text + " No one move of the body is enough: move the feet.";
  if (std::ranges::any_of(work.robot.legs(), [](const Leg& leg) { return leg.travel.has_value(); }))
    text += " A leg of two joints can hold its foot still only while that stays on one surface.";
  return text + " No one move of the body is enough: move the feet, or ask for the nearest pose.";
}

}  // namespace tarsus
