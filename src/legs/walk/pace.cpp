#include <utility>

#include "legs/collision/model.hpp"
#include "legs/walk/motion.hpp"
#include "tarsus/core/units.hpp"

// Limits a command to what the legs' workspaces and the joints' speeds allow, by bisection and by
// sampling a swing through IK.

namespace tarsus::detail::walk {
namespace {

// Fractions of a leg's span.
constexpr double kLeastRoom = 0.03;
constexpr double kHipClearance = 0.12;
constexpr double kLinkClearance = 0.01;
constexpr double kFeelingStep = 0.22;

constexpr double kSteepestLevel = 0.4;

// Spans in a time scale. A foot that feels for the ground overshoots by a reading or two of this.
constexpr double kSinkSpeed = 0.15;

// The fraction of the room that a stride may use. The rest is for changes of speed and rough
// ground.
constexpr double kStrideFraction = 0.7;

// In time scales: how long a swing takes when there is no hurry, in a static gait and in a dynamic
// one, and when there is. And how long it takes to shift the weight.
constexpr double kEasySwing = 2.2;
constexpr double kDynamicSwing = 1.2;
constexpr double kQuickestSwing = 0.8;
constexpr double kWeightShift = 1.5;

// A trot keeps to its way with this half stride in spans, and the quickest swing that it can do.
constexpr double kTrotHalfStride = 0.1;
constexpr double kSkiddingTrotHalfStride = 0.08;
constexpr double kSlantedTrotHalfStride = 0.12;
constexpr double kLongestTrotCycle = 16;

// In tipping times. A quicker swing sets a slender robot rocking from one diagonal to the other,
// and in MuJoCo it then ends up to a third of its way from the plan.
constexpr double kSlenderSwing = 1.4;
// Steps to the side rock it about its long axis. With less time on four feet than this, each adds
// to the last until it falls.
constexpr double kSidewaysTrotDuty = 0.85;

// A trot tips toward a foot that is in the air. One that comes down straight pushes the body back
// up, but one that comes down on more of a slant than this skids, and the way that was tipped is
// lost. So its swing takes so many tipping times that the body leans on it instead of falling.
// A high step takes longer still: so many time scales for each span that the foot swings out.
constexpr double kStraightLanding = 0.25;
constexpr double kSlantedSwing = 5;
constexpr double kWideSwing = 21;

// Contacts work if a foot sinks this much slower for each unit of slant.
constexpr double kSlantedSink = 2;

bool all_have_room(const WalkModel& model, const Posture& posture, double radius, double lift) {
  const Transformd body = postured(model.robot, posture);
  for (std::size_t i = 0; i < model.leg_count(); ++i) {
    if (!has_room(model.robot.legs()[i], model.stance().angles, body, model.standing_foot(i),
                  radius, lift)) {
      return false;
    }
  }
  return true;
}

double room_in(const WalkModel& model, const Posture& posture, double step_height) {
  return largest_fitting(kMostRoom * model.span, 6, [&](double radius) {
    return all_have_room(model, posture, radius, step_height);
  });
}

/// As high as leaves half the room, but no lower than without contacts.
Stepping stepping_to_feel(const WalkModel& model) {
  const Posture standing{{model.stance().height}};
  const double least = model.blind.height;
  const double height =
      least +
      largest_fitting(std::max(kFeelingStep * model.span - least, 0.0), 4, [&](double more) {
        return all_have_room(model, standing, model.blind.room / 2, least + more);
      });
  return {height, room_in(model, standing, height)};
}

double steepest_level(const WalkModel& model) {
  const double height = model.stance().height;
  return largest_fitting(kSteepestLevel, 4, [&](double slope) {
    return std::ranges::all_of(std::span(kCompass).first(4), [&](Vec3d way) {
      const Posture tilted{{height, slope * way.x, slope * way.y}};
      return all_have_room(model, tilted, model.blind.room / 3, model.blind.height);
    });
  });
}

/// Of the rectangle round the feet: how far a corner is from the diagonal that misses it.
double tipping_arm(const WalkModel& model) {
  const std::vector<Vec3d>& feet = model.stance().feet;
  const Vec3d forward = model.robot.forward();
  double ahead = 0;
  double aside = 0;
  for (const Vec3d a : feet) {
    for (const Vec3d b : feet) {
      ahead = std::max(ahead, dot(forward, a - b));
      aside = std::max(aside, cross(forward, a - b).z);
    }
  }
  return ahead * aside / std::max(length(Vec3d{ahead, aside, 0}), 1e-9);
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
      const double height = pace.feels ? feeling::height(p) : swing_height(p);
      const double covered = pace.feels ? feeling::covered(p) : minimum_jerk(p);
      const Vec3d foot = model.standing_foot(i) + kZUp * (pace.stepping.height * height) +
                         stride * ((covered - p * (1 - duty)) / duty - 0.5);
      LegValues before = values;
      values.reach(in_body_frame(body, foot), up_in(body));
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

/// `aside` is the sideways speed, as a fraction of the fastest foot's.
double trot_duty_going(const WalkModel& model, const Gait& gait, double aside) {
  const double duty = model.trot_duty(gait);
  if (!model.is_slender) return duty;
  return std::max(duty, duty + (kSidewaysTrotDuty - duty) * std::min(2 * aside, 1.0));
}

double trot_half_stride(const WalkModel& model, double slant) {
  if (slant > kStraightLanding) return kSlantedTrotHalfStride * model.span;
  return (model.skids ? kSkiddingTrotHalfStride : kTrotHalfStride) * model.span;
}

/// The least seconds for a swing with which a trot keeps to its way.
double steady_trot_swing(const WalkModel& model, double slant, double lift) {
  double tipping = model.is_slender ? kSlenderSwing : 0;
  if (slant > kStraightLanding) tipping = kSlantedSwing;
  const double wide = kWideSwing * slant * lift / model.span;
  return std::max(tipping * model.tipping_time, wide * model.time_scale);
}

}  // namespace

bool hips_clear_ground(const WalkModel& model, const Posture& posture) noexcept {
  const Transformd body = postured(model.robot, posture);
  return std::ranges::all_of(model.hips, [&](Vec3d hip) {
    return transform_point(body, hip).z >=
           std::min(kHipClearance * model.span, hip.z + model.stance().height);
  });
}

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
  find_freedoms(model);
  if (model.skids && model.ground) {
    return failure(ErrorCode::kInvalidArgument,
                   "legs of two joints cannot choose where their feet land, so they cannot walk by "
                   "a map of the ground");
  }
  model.time_scale = std::sqrt(model.span / kGravity);
  const double weight_height = std::max(stance.height + model.centre_of_mass.z, 0.0);
  model.tipping_time = std::sqrt(weight_height / kGravity);
  model.is_slender = !model.skids && weight_height > tipping_arm(model);
  model.is_lift_given = options.step_height.has_value();
  double& step_height = model.blind.height;
  double& room = model.blind.room;
  // A lower step is quicker, and a small quadruped that cannot sway falls fast.
  double steps_in_span = 8;
  if (model.skids && model.leg_count() < 6) steps_in_span = model.is_planar() ? 14 : 12;
  step_height = options.step_height.value_or(model.span / steps_in_span);
  if (!(step_height > 0)) {
    return failure(ErrorCode::kInvalidArgument, "the step height must be more than 0");
  }

  room = room_in(model, {{stance.height}}, step_height);
  // A leg with a short femur has a thin shell to move in, and must shuffle.
  while (!options.step_height && room < kLeastRoom * model.span && step_height > model.span / 50) {
    step_height /= 2;
    room = room_in(model, {{stance.height}}, step_height);
  }
  if (room < kLeastRoom * model.span) {
    return failure(ErrorCode::kNoSolution,
                   "standing " + format_millimetres(stance.height) +
                       " high, the legs have no room " + "for a step that lifts a foot by " +
                       format_millimetres(step_height) +
                       ". Try a lower step, another stance or wider joint limits.");
  }
  model.feeling = options.step_height ? model.blind : stepping_to_feel(model);
  model.steepest = steepest_level(model);
  model.widest_half_stride = model.span / 3;
  for (std::size_t i = 0; i < stance.feet.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const double apart = length(without_z(stance.feet[i] - stance.feet[j]));
      model.widest_half_stride =
          std::min(model.widest_half_stride, std::max(0.4 * apart, kLeastRoom * model.span));
    }
  }
  model.seat_height = stance.height - largest_fitting(model.span, 8, [&](double drop) {
                        const Posture posture{{stance.height - drop}};
                        return hips_clear_ground(model, posture) &&
                               all_have_room(model, posture, kLeastRoom * model.span, 0);
                      });
  return model;
}

Clearance::Clearance(const Robot& robot, double span)
    : checker(robot), angles(robot.joints().size()) {
  // The checker adds that, which differs with the precision.
  checker.set_clearance(kLinkClearance * span - kTouching, robot.rest_angles());
}

std::optional<Collision> Clearance::find(const WalkModel& model, const Posture& posture,
                                         FunctionRef<Vec3d(std::size_t)> offset) noexcept {
  const Transformd body = postured(model.robot, posture);
  std::ranges::copy(model.stance().angles, angles.begin());
  for (std::size_t i = 0; i < model.leg_count(); ++i) {
    LegValues values(model.robot.legs()[i], angles);
    values.reach(in_body_frame(body, model.standing_foot(i) + (offset ? offset(i) : Vec3d{})),
                 up_in(body));
    values.store(angles);
  }
  return checker.find(angles);
}

std::optional<Collision> Clearance::find_in_room(const WalkModel& model, const Posture& posture,
                                                 double radius, double lift) noexcept {
  for (std::size_t probe = 0; probe < kRoomProbes; ++probe) {
    const Vec3d offset = room_probe(probe, radius, lift);
    if (auto found = find(model, posture, [&](std::size_t) { return offset; })) return found;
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
  const double height = model.stance().height;
  for (int halvings = 0; halvings < 3; ++halvings) {
    const auto found =
        clearance.find_in_room(model, {{height}}, kLeastRoom * model.span, model.blind.height);
    if (!found) break;
    model.lift_limit = found;
    model.blind.height /= 2;
  }
  model.feeling.height =
      model.blind.height +
      largest_fitting(model.feeling.height - model.blind.height, 3, [&](double more) {
        return !clearance.find_in_room(model, {{height}}, kLeastRoom * model.span,
                                       model.blind.height + more);
      });
  // Each foot at one end of its stride, while all the others are at the other.
  const auto is_clear = [&](double half_stride) {
    if (const auto found =
            clearance.find_in_room(model, {{height}}, half_stride, model.blind.height)) {
      model.stride_limit = found;
      return false;
    }
    for (std::size_t leg = 0; leg < model.leg_count(); ++leg) {
      for (const Vec3d direction : kCompass) {
        const auto found = clearance.find(model, {{height}}, [&](std::size_t i) {
          return direction * (i == leg ? half_stride : -half_stride);
        });
        if (!found) continue;
        model.stride_limit = found;
        return false;
      }
    }
    return true;
  };
  const double usual = std::min(model.widest_half_stride, kStrideFraction * model.blind.room);
  if (const double clear = largest_fitting(usual, 5, is_clear); clear < usual) {
    model.widest_half_stride = std::max(clear, kLeastRoom * model.span);
  }
  const double deepest = height - model.seat_height;
  const double drop = largest_fitting(
      deepest, 6, [&](double less) { return !clearance.find(model, {{height - less}}); });
  if (drop < deepest) model.seat_height = height - drop;
  return {};
}

void plan_speed(const WalkModel& model, const GaitPlan& plan, const WalkCommand& command,
                Pace& pace) noexcept {
  const Vec3d forward = model.robot.forward();
  const Twist commanded{forward * command.forward + cross(kZUp, forward) * command.sideways,
                        command.turn};
  const Twist possible = model.skids ? possible_part(model, plan.yield, commanded) : commanded;
  const Twist asked = model.skids ? planned_for(model, plan.yield, possible) : commanded;
  const double foot_speed = command.sit ? 0 : asked.fastest_of(model.stance().feet);
  const bool moves = foot_speed > 1e-9;
  // A biped is not balanced in any case.
  const bool trots = !plan.is_static && model.leg_count() >= 4;
  const double aside = moves ? std::abs(command.sideways) / foot_speed : 0;
  const double duty = trots ? trot_duty_going(model, plan.gait, aside) : plan.gait.duty;
  pace.sit = command.sit;
  pace.slowest_joint.reset();
  const double room = pace.stepping.room;
  pace.half_stride = pace.stride_share * pace.stepping.stride_share *
                     std::min(model.widest_half_stride,
                              kStrideFraction * std::max(room - 1.5 * plan.sway, room / 4));
  // Without a pause to lean in, the weight must stay over the planted feet through a whole swing.
  if (plan.is_static && plan.pause == 0) {
    pace.half_stride = std::min(pace.half_stride, plan.leeway * duty / (1 - duty));
  }
  // A foot that comes straight down is over its foothold early, while the body is still behind.
  if (pace.feels) pace.half_stride /= 1 + 2 * (1 - feeling::kArrived) * (1 - duty) / duty;

  const double slant = model.skids ? landing_slant(model, pace.stepping.height) : 0;
  if (trots) pace.half_stride = std::min(pace.half_stride, trot_half_stride(model, slant));

  double shortest = quickest_swing(model, duty, moves ? asked : Twist{forward}, pace) / (1 - duty);
  const double steady = steady_trot_swing(model, slant, pace.stepping.height) / (1 - duty);
  if (trots && steady > shortest) {
    shortest = steady;
    pace.slowest_joint.reset();
  }
  const double gentle = (1 + kSlantedSink * slant) * feeling::kSinkRate * pace.stepping.height *
                        model.time_scale / (kSinkSpeed * model.span * (1 - duty));
  if (pace.feels && gentle > shortest) {
    shortest = gentle;
    pace.slowest_joint.reset();
  }
  if (plan.sway > 0 && plan.pause > 0 && kWeightShift * model.time_scale > shortest * plan.pause) {
    shortest = kWeightShift * model.time_scale / plan.pause;
    pace.slowest_joint.reset();
  }
  const double easy = (plan.is_static ? kEasySwing : kDynamicSwing) * model.time_scale / (1 - duty);
  const double top_speed = 2 * pace.half_stride / (duty * shortest);
  pace.speed_share = foot_speed > top_speed ? top_speed / foot_speed : 1;
  if (pace.speed_share == 1) pace.slowest_joint.reset();
  pace.velocity = moves ? asked * pace.speed_share : Twist{};
  if (const double lost = (commanded + possible * -1).fastest_of(model.stance().feet);
      lost > 1e-9 && !command.sit) {
    const double kept = possible.fastest_of(model.stance().feet);
    pace.speed_share *= kept / (kept + lost);
  }

  // With rising speed the stride grows, then the steps quicken, and only then is all room used.
  const double at_modest_stride = moves ? 1.2 * pace.half_stride / (duty * foot_speed) : easy;
  pace.period = std::max(shortest, std::min(easy, at_modest_stride));
  pace.swing = trots ? std::optional(shortest * (1 - duty)) : std::nullopt;
  // Each swing loses a little of the way, so a slow trot takes few of them.
  if (trots && moves) {
    pace.period = std::max(shortest, std::min(2 * pace.half_stride / foot_speed,
                                              kLongestTrotCycle * model.time_scale));
  }
}

}  // namespace tarsus::detail::walk
