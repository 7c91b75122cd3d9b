#include "play/foot_ik/pelvis.hpp"

#include <algorithm>
#include <cmath>

#include "play/easing.hpp"

// Pelvis adjustment. The body rides on a floor that is the mean of those of its feet, so stairs are
// a ramp to it, and it comes down for a foot on lower ground. It never does so for a foot that is
// only far away: that is what makes a lunge.

namespace tarsus::detail {
namespace {

// Seconds.
constexpr double kHeightHorizon = 0.2;
constexpr double kDropHorizon = 0.15;
constexpr double kGradeHorizon = 0.2;
constexpr double kLeanHorizon = 0.3;
/// It comes down for a foothold from this long before the landing.
constexpr double kDropLead = 0.3;

/// The least span of a leg, as a fraction of it.
constexpr double kTightestFold = 0.55;

/// The rise along x and along z of the plane that best fits the floors of the feet.
Vec3d slope_under(std::span<const Foot> feet) {
  const auto count = static_cast<double>(feet.size());
  const auto place = [](const Foot& foot) {
    return level_part(foot.leg->ball) + Vec3d{0, foot.state->floor.value, 0};
  };
  Vec3d mean;
  for (const Foot& foot : feet) mean += place(foot) / count;
  // Feet that are nearly in a row say little of the slope across it.
  const double ridge = count * feet[0].shape->size * feet[0].shape->size / 100 + 1e-30;
  Vec3d by_x{ridge, 0, 0};
  Vec3d by_z{0, 0, ridge};
  for (const Foot& foot : feet) {
    const Vec3d away = place(foot) - mean;
    by_x += away * away.x;
    by_z += away * away.z;
  }
  return limited(Vec3d{by_x.y * by_z.z - by_z.y * by_x.z, 0, by_z.y * by_x.x - by_x.y * by_x.z} /
                     (by_x.x * by_z.z - by_x.z * by_x.z),
                 1.5);
}

/// How far the body must come down for the leg to reach its foothold, in use or soon to be.
/// `sinking` is the metres a second at which it comes down anyway, along the grade.
double drop_for(const Foot& foot, const LegGoal& goal, const Transformd& body, double sinking,
                double slack) {
  const PlantedFoot& state = *foot.state;
  const double nearness = state.to_landing > 0 ? smoothstep(2 - 2 * state.to_landing / kDropLead) *
                                                     smoothstep(2 * state.progress)
                                               : 0;
  const double foothold = state.foothold.y + sinking * state.to_landing;
  const double floor = state.floor.value + std::min(foothold - state.floor.value, 0.0) * nearness;
  const Vec3d hip = transform_point(body, foot.leg->hip);
  Vec3d span = hip - goal.ball - rotate(goal.rotation, foot.leg->to_ankle);
  span.y = hip.y - floor - foot.leg->ball.y - foot.leg->to_ankle.y;
  // Short of its reach, since a knee that is driven straight jerks.
  const double reach = std::min(foot.leg->reach(), foot.leg->span + foot.leg->size() / 20);
  const double needed =
      span.y -
      std::sqrt(std::max(reach * reach - span.x * span.x - span.z * span.z, reach * reach / 10));
  return std::min(needed, std::max(hip.y - foot.leg->hip.y - floor, 0.0) + slack);
}

/// How much further, at once, for a foot that is held on lower ground to stay there.
double drop_to_hold(const Foot& foot, const LegGoal& goal, const Transformd& body) {
  const AnimatedLeg& leg = *foot.leg;
  const Vec3d hip = transform_point(body, leg.hip);
  const Vec3d span = hip - goal.ball - rotate(goal.rotation, leg.to_ankle);
  const double lacking =
      std::min(length(span) - leg.reach(), hip.y - leg.hip.y - foot.state->floor.value);
  return soft_positive(lacking, leg.size() / 25) * (1 - goal.freedom);
}

/// How far it must rise for a foot that is lifted over a step to stay clear of its own hip, near
/// which a knee would spin.
double rise_for(const Foot& foot, const LegGoal& goal, const Transformd& body) {
  const AnimatedLeg& leg = *foot.leg;
  const double radius = kTightestFold * leg.size();
  const auto room = [&](Vec3d span) {
    return span.y + dot(level_part(span), level_part(span)) / (2 * radius);
  };
  const double lacking =
      std::min(radius, room(leg.hip - leg.ball - leg.to_ankle)) -
      room(transform_point(body, leg.hip) - goal.ball - rotate(goal.rotation, leg.to_ankle));
  // Only the ground counts, not the clearance of a swing.
  const double raised =
      goal.ball.y - leg.ball.y - transform_point(body, leg.hip).y + leg.hip.y - radius / 8;
  return soft_positive(std::min(lacking, raised), radius / 4);
}

}  // namespace

Transformd adjust_pelvis(std::span<const Foot> feet, std::span<const LegGoal> goals, double lean,
                         double slack, bool is_new, PlantedBody& body) noexcept {
  const FootFrame& frame = *feet[0].frame;
  const auto count = static_cast<double>(feet.size());
  const auto follow = [&](auto& eased, auto target, double horizon) {
    if (is_new) eased = {target};
    ease(eased, target, horizon, frame.seconds);
  };
  Vec3d grade;
  for (const Foot& foot : feet) grade += foot.state->grade / count;
  follow(body.grade, grade, kGradeHorizon);
  follow(body.lean, lean > 0 ? slope_under(feet) * lean : Vec3d{}, kLeanHorizon);

  const Vec3d origin = level_part(frame.root.position);
  const Vec3d incline = lean > 0 ? lerp(body.grade.value, body.lean.value, lean) : body.grade.value;
  double height = 0;
  for (std::size_t i = 0; i < feet.size(); ++i)
    height += (feet[i].state->floor.value - dot(incline, goals[i].ball - origin)) / count;
  // It climbs with the grade, and so does not lag behind it.
  body.height.value += dot(body.grade.value, origin - body.root.position);
  follow(body.height, height, kHeightHorizon);

  Transformd motion{.rotation = shortest_arc({0, 1, 0}, Vec3d{0, 1, 0} - body.lean.value)};
  // It leans at the height of its hips, which so stay above their feet.
  const Vec3d pivot = origin + Vec3d{0, feet[0].leg->hip.y, 0};
  motion.translation = pivot - rotate(motion.rotation, pivot) + Vec3d{0, body.height.value, 0};
  const double sinking = std::max(-dot(body.grade.value, frame.velocity), 0.0);
  double drop = 0;
  for (std::size_t i = 0; i < feet.size(); ++i)
    drop = std::max(drop, drop_for(feet[i], goals[i], motion, sinking, slack));
  follow(body.drop, std::min(drop, 0.8 * feet[0].shape->size), kDropHorizon);
  motion.translation.y -= body.drop.value;
  double sag = 0;
  for (std::size_t i = 0; i < feet.size(); ++i)
    sag = std::max(sag, drop_to_hold(feet[i], goals[i], motion));
  motion.translation.y -= sag;
  double rise = 0;
  for (std::size_t i = 0; i < feet.size(); ++i)
    rise = std::max(rise, rise_for(feet[i], goals[i], motion));
  motion.translation.y += rise;
  return motion;
}

}  // namespace tarsus::detail
