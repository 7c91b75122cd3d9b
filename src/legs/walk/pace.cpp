#include <utility>

#include "legs/walk/motion.hpp"
#include "tarsus/core/units.hpp"

// Limits a command to what the legs' workspaces and the joints' speeds allow, by bisection and by
// sampling a swing through IK.

namespace tarsus::detail::walk {
namespace {

// Fractions of a leg's span.
constexpr double kMostRoom = 0.6;
constexpr double kLeastRoom = 0.03;
constexpr double kHipClearance = 0.12;
constexpr double kLinkClearance = 0.01;

// The fraction of the room that a stride may use. The rest is for changes of speed and rough
// ground.
constexpr double kStrideFraction = 0.7;

// In time scales: how long a swing takes when there is no hurry, in a static gait and in a dynamic
// one, and when there is. And how long it takes to shift the weight.
constexpr double kEasySwing = 2.2;
constexpr double kDynamicSwing = 1.2;
constexpr double kQuickestSwing = 0.8;
constexpr double kWeightShift = 1.5;

Vec3d standing_foot(const WalkModel& model, std::size_t leg) {
  return model.stance().feet[leg] + kZUp * model.stance().height;
}

bool all_have_room(const WalkModel& model, Vec3d posture, double radius, double lift) {
  const Transformd body = postured(model.robot, posture);
  for (std::size_t i = 0; i < model.leg_count(); ++i) {
    if (!has_room(model.robot.legs()[i], model.stance().angles, body, standing_foot(model, i),
                  radius, lift)) {
      return false;
    }
  }
  return true;
}

bool hips_clear_ground(const WalkModel& model, Vec3d posture) {
  const Transformd body = postured(model.robot, posture);
  return std::ranges::all_of(model.hips, [&](Vec3d hip) {
    return transform_point(body, hip).z >=
           std::min(kHipClearance * model.span, hip.z + model.stance().height);
  });
}

double room_in(const WalkModel& model, Vec3d posture) {
  return largest_fitting(kMostRoom * model.span, 6, [&](double radius) {
    return all_have_room(model, posture, radius, model.step_height);
  });
}

/// The least seconds in which the joints can swing each foot through a whole stride.
double quickest_swing(const WalkModel& model, double duty, Twist direction, Pace& pace) {
  constexpr int kSamples = 12;
  // Sampling misses a little of the peak, and a stride is not always centred.
  constexpr double kAllowance = 1.12;
  const Transformd body = postured(model.robot, pace.posture);
  const double scale = 2 * pace.half_stride / direction.fastest_of(model.stance().feet);
  double seconds = kQuickestSwing * model.time_scale;
  for (std::size_t i = 0; i < model.leg_count(); ++i) {
    const Leg& leg = model.robot.legs()[i];
    const Vec3d stride = direction.at(model.stance().feet[i]) * scale;
    LegValues values(leg, model.stance().angles);
    for (int sample = 0; sample <= kSamples; ++sample) {
      const double p = static_cast<double>(sample) / kSamples;
      const Vec3d foot = standing_foot(model, i) + kZUp * (model.step_height * swing_height(p)) +
                         stride * ((minimum_jerk(p) - p * (1 - duty)) / duty - 0.5);
      LegValues before = values;
      values.reach(in_body_frame(body, foot));
      for (std::size_t j = 0; j < leg.joints.size() && sample > 0; ++j) {
        const double needed = kAllowance * kSamples *
                              std::abs(values.span()[j] - before.span()[j]) /
                              model.robot.joints()[leg.joints[j]].max_speed;
        if (needed <= seconds) continue;
        seconds = needed;
        pace.slowest_joint = leg.joints[j];
      }
    }
  }
  return seconds;
}

}  // namespace

Result<WalkModel> make_walk_model(const Robot& robot, WalkerOptions options) {
  if (!robot.stance()) return failure(robot.stance().error());
  const Stance& stance = *robot.stance();
  WalkModel model{robot, std::move(options.ground)};
  std::vector<Transformd> placed(robot.links().size());
  robot.place_links(stance.angles, placed);
  model.centre_of_mass = robot.centre_of_mass(placed);
  for (const Leg& leg : robot.legs()) {
    model.hips.push_back(placed[leg.points[0]].translation);
    model.span += leg.span / static_cast<double>(robot.legs().size());
  }
  model.time_scale = std::sqrt(model.span / kGravity);
  model.step_height = options.step_height.value_or(model.span / 8);
  if (!(model.step_height > 0)) {
    return failure(ErrorCode::kInvalidArgument, "the step height must be more than 0");
  }

  model.room = room_in(model, {stance.height});
  // A leg with a short femur has a thin shell to move in, and must shuffle.
  while (!options.step_height && model.room < kLeastRoom * model.span &&
         model.step_height > model.span / 50) {
    model.step_height /= 2;
    model.room = room_in(model, {stance.height});
  }
  if (model.room < kLeastRoom * model.span) {
    return failure(ErrorCode::kNoSolution,
                   "standing " + format_millimetres(stance.height) +
                       " high, the legs have no room " + "for a step that lifts a foot by " +
                       format_millimetres(model.step_height) +
                       ". Try a lower step, another stance or wider joint limits.");
  }
  model.widest_half_stride = model.span / 3;
  for (std::size_t i = 0; i < stance.feet.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const double apart = length(without_z(stance.feet[i] - stance.feet[j]));
      model.widest_half_stride =
          std::min(model.widest_half_stride, std::max(0.4 * apart, kLeastRoom * model.span));
    }
  }
  model.seat_height = stance.height - largest_fitting(model.span, 8, [&](double drop) {
                        const Vec3d posture{stance.height - drop};
                        return hips_clear_ground(model, posture) &&
                               all_have_room(model, posture, kLeastRoom * model.span, 0);
                      });
  return model;
}

Clearance::Clearance(const Robot& robot, double span)
    : checker(robot), angles(robot.joints().size()) {
  checker.set_clearance(kLinkClearance * span, robot.rest_angles());
}

std::optional<Collision> Clearance::find(const WalkModel& model, Vec3d posture,
                                         FunctionRef<Vec3d(std::size_t)> offset) noexcept {
  const Transformd body = postured(model.robot, posture);
  std::ranges::copy(model.stance().angles, angles.begin());
  for (std::size_t i = 0; i < model.leg_count(); ++i) {
    LegValues values(model.robot.legs()[i], angles);
    values.reach(in_body_frame(body, standing_foot(model, i) + (offset ? offset(i) : Vec3d{})));
    values.store(angles);
  }
  return checker.find(angles);
}

std::optional<Collision> Clearance::find_in_room(const WalkModel& model, Vec3d posture,
                                                 double radius, double lift) noexcept {
  for (const Vec3d direction : kCompass) {
    for (const Vec3d offset : {direction * radius, direction * (0.6 * radius) + kZUp * lift}) {
      if (auto found = find(model, posture, [&](std::size_t) { return offset; })) return found;
    }
  }
  return std::nullopt;
}

Result<void> keep_clear(WalkModel& model, Clearance& clearance) {
  if (const auto found = CollisionChecker(model.robot).find(model.stance().angles)) {
    return failure(
        ErrorCode::kNoSolution,
        link_names(model.robot, *found) +
            " collide as the robot stands. Choose another `stance_spread` or `stance_height` or, "
            "if their shapes are too coarse, name them in `may_touch`.");
  }
  const Vec3d standing{model.stance().height};
  for (int halvings = 0; halvings < 3; ++halvings) {
    const auto found =
        clearance.find_in_room(model, standing, kLeastRoom * model.span, model.step_height);
    if (!found) break;
    model.lift_limit = found;
    model.step_height /= 2;
  }
  // Each foot at one end of its stride, while all the others are at the other.
  const auto is_clear = [&](double half_stride) {
    if (const auto found =
            clearance.find_in_room(model, standing, half_stride, model.step_height)) {
      model.stride_limit = found;
      return false;
    }
    for (std::size_t leg = 0; leg < model.leg_count(); ++leg) {
      for (const Vec3d direction : kCompass) {
        const auto found = clearance.find(model, standing, [&](std::size_t i) {
          return direction * (i == leg ? half_stride : -half_stride);
        });
        if (!found) continue;
        model.stride_limit = found;
        return false;
      }
    }
    return true;
  };
  const double usual = std::min(model.widest_half_stride, kStrideFraction * model.room);
  if (const double clear = largest_fitting(usual, 5, is_clear); clear < usual) {
    model.widest_half_stride = std::max(clear, kLeastRoom * model.span);
  }
  const double deepest = standing.x - model.seat_height;
  const double drop = largest_fitting(
      deepest, 6, [&](double less) { return !clearance.find(model, {standing.x - less}); });
  if (drop < deepest) model.seat_height = standing.x - drop;
  return {};
}

void plan_posture(const WalkModel& model, Clearance& clearance, const WalkCommand& command,
                  Pace& pace) noexcept {
  const Vec3d usual{model.stance().height};
  const Vec3d asked = Vec3d{command.height.value_or(usual.x), command.roll, command.pitch} - usual;
  // Bisection is only as fine as what it starts from, so first cut down an absurd command.
  const double excess =
      std::max({std::abs(asked.x) / model.span, std::abs(asked.y), std::abs(asked.z), 1.0});
  pace.posture_share = largest_fitting(1 / excess, 8, [&](double fraction) {
    const Vec3d posture = usual + asked * fraction;
    return hips_clear_ground(model, posture) &&
           all_have_room(model, posture, model.room / 2, model.step_height);
  });
  pace.posture_limit.reset();
  pace.posture_share = largest_fitting(pace.posture_share, 6, [&](double fraction) {
    const std::optional<Collision> found =
        asked == Vec3d{}
            ? std::nullopt
            : clearance.find_in_room(model, usual + asked * fraction,
                                     std::min(model.room / 2, model.widest_half_stride),
                                     model.step_height);
    if (found) pace.posture_limit = found;
    return !found;
  });
  pace.posture = usual + asked * pace.posture_share;
  pace.room =
      asked == Vec3d{} ? model.room : std::max(room_in(model, pace.posture), model.room / 2);
}

void plan_speed(const WalkModel& model, const GaitPlan& plan, const WalkCommand& command,
                Pace& pace) noexcept {
  const Vec3d forward = model.robot.forward();
  const Twist asked{forward * command.forward + cross(kZUp, forward) * command.sideways,
                    command.turn};
  const double foot_speed = command.sit ? 0 : asked.fastest_of(model.stance().feet);
  const bool moves = foot_speed > 1e-9;
  const double duty = plan.gait.duty;
  pace.sit = command.sit;
  pace.slowest_joint.reset();
  pace.half_stride =
      pace.stride_share *
      std::min(model.widest_half_stride,
               kStrideFraction * std::max(pace.room - 1.5 * plan.sway, pace.room / 4));

  double shortest = quickest_swing(model, duty, moves ? asked : Twist{forward}, pace) / (1 - duty);
  if (plan.sway > 0 && plan.pause > 0 && kWeightShift * model.time_scale > shortest * plan.pause) {
    shortest = kWeightShift * model.time_scale / plan.pause;
    pace.slowest_joint.reset();
  }
  const double easy = (plan.is_static ? kEasySwing : kDynamicSwing) * model.time_scale / (1 - duty);
  const double top_speed = 2 * pace.half_stride / (duty * shortest);
  pace.speed_share = foot_speed > top_speed ? top_speed / foot_speed : 1;
  if (pace.speed_share == 1) pace.slowest_joint.reset();
  pace.velocity = moves ? asked * pace.speed_share : Twist{};

  // With rising speed the stride grows, then the steps quicken, and only then is all room used.
  const double at_modest_stride = moves ? 1.2 * pace.half_stride / (duty * foot_speed) : easy;
  pace.period = std::max(shortest, std::min(easy, at_modest_stride));
}

}  // namespace tarsus::detail::walk
