#include <utility>

#include "legs/walk/motion.hpp"
#include "tarsus/core/units.hpp"

namespace tarsus::detail::walk {
namespace {

// Shares of a leg's span.
constexpr double kMostRoom = 0.6;
constexpr double kLeastRoom = 0.03;
constexpr double kHipClearance = 0.12;

// The share of the room that a stride may use. The rest is for changes of speed and rough ground.
constexpr double kStrideShare = 0.7;

// Beats that a swing takes when there is no hurry, in a static gait and in a dynamic one, and when
// there is. And the beats that it takes to shift the weight.
constexpr double kEasySwing = 2.2;
constexpr double kDynamicSwing = 1.2;
constexpr double kQuickestSwing = 0.8;
constexpr double kWeightShift = 1.5;

Vec3d standing_foot(const Walking& walking, std::size_t leg) {
  return walking.stance().feet[leg] + kZUp * walking.stance().height;
}

bool all_have_room(const Walking& walking, Vec3d posture, double radius, double lift) {
  const Transformd body = postured(walking.robot, posture);
  for (std::size_t i = 0; i < walking.leg_count(); ++i) {
    if (!has_room(walking.robot.legs()[i], walking.stance().angles, body, standing_foot(walking, i),
                  radius, lift)) {
      return false;
    }
  }
  return true;
}

bool hips_clear_ground(const Walking& walking, Vec3d posture) {
  const Transformd body = postured(walking.robot, posture);
  return std::ranges::all_of(walking.hips, [&](Vec3d hip) {
    return transform_point(body, hip).z >=
           std::min(kHipClearance * walking.span, hip.z + walking.stance().height);
  });
}

double room_in(const Walking& walking, Vec3d posture) {
  return largest_fitting(kMostRoom * walking.span, 6, [&](double radius) {
    return all_have_room(walking, posture, radius, walking.step_height);
  });
}

/// The least seconds in which the joints can swing each foot through a whole stride.
double quickest_swing(const Walking& walking, double duty, Velocity direction, Pace& pace) {
  constexpr int kSamples = 12;
  // Sampling misses a little of the peak, and a stride is not always centred.
  constexpr double kAllowance = 1.12;
  const Transformd body = postured(walking.robot, pace.posture);
  const double scale = 2 * pace.half_stride / direction.fastest_of(walking.stance().feet);
  double seconds = kQuickestSwing * walking.beat;
  for (std::size_t i = 0; i < walking.leg_count(); ++i) {
    const Leg& leg = walking.robot.legs()[i];
    const Vec3d stride = direction.at(walking.stance().feet[i]) * scale;
    LegValues values(leg, walking.stance().angles);
    for (int sample = 0; sample <= kSamples; ++sample) {
      const double p = static_cast<double>(sample) / kSamples;
      const Vec3d foot = standing_foot(walking, i) + kZUp * (walking.step_height * swing_rise(p)) +
                         stride * ((swing_way(p) - p * (1 - duty)) / duty - 0.5);
      LegValues before = values;
      values.reach(in_body_frame(body, foot));
      for (std::size_t j = 0; j < leg.joints.size() && sample > 0; ++j) {
        const double needed = kAllowance * kSamples *
                              std::abs(values.span()[j] - before.span()[j]) /
                              walking.robot.joints()[leg.joints[j]].max_speed;
        if (needed <= seconds) continue;
        seconds = needed;
        pace.slowest_joint = leg.joints[j];
      }
    }
  }
  return seconds;
}

}  // namespace

Result<Walking> survey_robot(const Robot& robot, WalkerOptions options) {
  if (!robot.stance()) return failure(robot.stance().error());
  const Stance& stance = *robot.stance();
  Walking walking{robot, std::move(options.ground)};
  std::vector<Transformd> placed(robot.links().size());
  robot.place_links(stance.angles, placed);
  walking.centre_of_mass = robot.centre_of_mass(placed);
  for (const Leg& leg : robot.legs()) {
    walking.hips.push_back(placed[leg.points[0]].translation);
    walking.span += leg.span / static_cast<double>(robot.legs().size());
  }
  walking.beat = std::sqrt(walking.span / kGravity);
  walking.step_height = options.step_height.value_or(walking.span / 8);
  if (!(walking.step_height > 0)) {
    return failure(ErrorCode::kInvalidArgument, "the step height must be more than 0");
  }

  walking.room = room_in(walking, {stance.height});
  // A leg with a short femur has a thin shell to move in, and must shuffle.
  while (!options.step_height && walking.room < kLeastRoom * walking.span &&
         walking.step_height > walking.span / 50) {
    walking.step_height /= 2;
    walking.room = room_in(walking, {stance.height});
  }
  if (walking.room < kLeastRoom * walking.span) {
    return failure(ErrorCode::kNoSolution,
                   "standing " + format_millimetres(stance.height) +
                       " high, the legs have no room " + "for a step that lifts a foot by " +
                       format_millimetres(walking.step_height) +
                       ". Try a lower step, another stance or wider joint limits.");
  }
  walking.widest_half_stride = walking.span / 3;
  for (std::size_t i = 0; i < stance.feet.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const double apart = length(without_z(stance.feet[i] - stance.feet[j]));
      walking.widest_half_stride =
          std::min(walking.widest_half_stride, std::max(0.4 * apart, kLeastRoom * walking.span));
    }
  }
  walking.seat_height = stance.height - largest_fitting(walking.span, 8, [&](double drop) {
                          const Vec3d posture{stance.height - drop};
                          return hips_clear_ground(walking, posture) &&
                                 all_have_room(walking, posture, kLeastRoom * walking.span, 0);
                        });
  return walking;
}

void plan_posture(const Walking& walking, const WalkCommand& command, Pace& pace) noexcept {
  const Vec3d usual{walking.stance().height};
  const Vec3d asked = Vec3d{command.height.value_or(usual.x), command.roll, command.pitch} - usual;
  // Bisection is only as fine as what it starts from, so first cut down an absurd command.
  const double excess =
      std::max({std::abs(asked.x) / walking.span, std::abs(asked.y), std::abs(asked.z), 1.0});
  pace.posture_share = largest_fitting(1 / excess, 8, [&](double share) {
    const Vec3d posture = usual + asked * share;
    return hips_clear_ground(walking, posture) &&
           all_have_room(walking, posture, walking.room / 2, walking.step_height);
  });
  pace.posture = usual + asked * pace.posture_share;
  pace.room =
      asked == Vec3d{} ? walking.room : std::max(room_in(walking, pace.posture), walking.room / 2);
}

void plan_speed(const Walking& walking, const Rhythm& rhythm, const WalkCommand& command,
                Pace& pace) noexcept {
  const Vec3d forward = walking.robot.forward();
  const Velocity asked{forward * command.forward + cross(kZUp, forward) * command.sideways,
                       command.turn};
  const double foot_speed = command.sit ? 0 : asked.fastest_of(walking.stance().feet);
  const bool moves = foot_speed > 1e-9;
  const double duty = rhythm.gait.duty;
  pace.sit = command.sit;
  pace.slowest_joint.reset();
  pace.half_stride =
      std::min(walking.widest_half_stride,
               kStrideShare * std::max(pace.room - 1.5 * rhythm.sway, pace.room / 4));

  double shortest =
      quickest_swing(walking, duty, moves ? asked : Velocity{forward}, pace) / (1 - duty);
  if (rhythm.sway > 0 && rhythm.pause > 0 &&
      kWeightShift * walking.beat > shortest * rhythm.pause) {
    shortest = kWeightShift * walking.beat / rhythm.pause;
    pace.slowest_joint.reset();
  }
  const double easy = (rhythm.is_static ? kEasySwing : kDynamicSwing) * walking.beat / (1 - duty);
  const double top_speed = 2 * pace.half_stride / (duty * shortest);
  pace.speed_share = foot_speed > top_speed ? top_speed / foot_speed : 1;
  if (pace.speed_share == 1) pace.slowest_joint.reset();
  pace.velocity = moves ? asked * pace.speed_share : Velocity{};

  // With rising speed the stride grows, then the steps quicken, and only then is all room used.
  const double at_modest_stride = moves ? 1.2 * pace.half_stride / (duty * foot_speed) : easy;
  pace.period = std::max(shortest, std::min(easy, at_modest_stride));
}

}  // namespace tarsus::detail::walk
