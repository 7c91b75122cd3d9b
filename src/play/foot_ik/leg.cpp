#include "play/foot_ik/leg.hpp"

#include <algorithm>
#include <cmath>

#include "play/easing.hpp"
#include "play/foot_ik/terrain.hpp"
#include "tarsus/ik/joint_frames.hpp"

// Two-bone IK without knee pop. As in footskate cleanup (Kovar, Schreiner and Gleicher, 2002), the
// bones change length a little where a knee near straight would have to move fast. Here the knee's
// answer to the IK is low-pass filtered, and the length makes up the difference. A foot that is out
// of reach first rolls onto its ball, then stretches the leg, and then leaves the ground.

namespace tarsus::detail {
namespace {

// Fractions of the leg.
/// A leg goes past this only if its pose does.
constexpr double kLongestReach = 0.985;
/// The heel starts to rise over this.
constexpr double kHeelOnset = 0.03;

/// Radians.
constexpr double kMostHeelRaise = 0.7;
constexpr double kMostToeBend = 0.9;
constexpr double kOverextension = 0.3;
/// Seconds.
constexpr double kAddedHalfLife = 0.06;
constexpr double kHeelHalfLife = 0.025;
constexpr double kKneeHalfLife = 0.035;

/// The knee's distance from the line of a leg whose span is this fraction of it, and the reverse.
double knee_for(double fraction) { return std::sqrt(std::max(1 - fraction * fraction, 0.0)); }

/// `x` while that is small, and never more than `most` either way.
double saturated(double x, double most) {
  return most > 0 ? x / std::sqrt(std::sqrt(1 + (x * x / (most * most)) * (x * x / (most * most))))
                  : 0;
}

double heel_raise_for(const AnimatedLeg& leg, const LegGoal& goal) {
  const Vec3d to_ankle = rotate(goal.rotation, leg.to_ankle);
  const Vec3d to_hip = goal.hip - goal.ball - to_ankle;
  const double excess = soft_positive(length(to_hip) - leg.reach(), kHeelOnset * leg.size());
  if (excess == 0) return 0;
  const Vec3d axis = normalized(rotate(goal.rotation, leg.side));
  // Only a foot that trails gains by it.
  const double gain = std::max(dot(cross(axis, to_ankle), normalized(to_hip)), 0.0);
  const double trails =
      smoothstep(dot(cross(axis, Vec3d{0, 1, 0}), to_hip) / (0.2 * leg.size()) + 1);
  const double angle = trails * excess * gain / (gain * gain + 0.002 * leg.size() * leg.size());
  return saturated(angle, kMostHeelRaise);
}

/// A foot that is held goes straight up, so that it does not slide, and a free one towards the hip.
Vec3d within_reach(Vec3d span, double reach, double freedom) {
  constexpr double kWidest = 0.8;
  if (length(span) <= reach) return span;
  const Vec3d radial = span * (reach / length(span));
  const Vec3d level =
      limited(level_part(span), std::max(kWidest * reach, length(level_part(radial))));
  const double depth = std::sqrt(std::max(reach * reach - dot(level, level), 0.0));
  return lerp(level + Vec3d{0, std::clamp(span.y, -depth, depth), 0}, radial, freedom);
}

/// `own` is the pose's axis times the sine of its bend. A dog's foreleg is no true hinge, and about
/// the `usual` axis it would have to swing far round to change its length by little.
Vec3 hinge_for(Vec3 own, Vec3 usual, double most_overextension) {
  if (-dot(own, usual) > most_overextension) usual = -usual;
  const double bend = length(own);
  const double cosine = dot(own, usual) / (bend + 1e-9);
  const double trust =
      smoothstep(4 * bend - 0.6) * smoothstep(10 * (0.98 - cosine)) * smoothstep(2 * cosine + 1.6);
  return trust > 0 ? lerp(usual, normalized(own), static_cast<float>(trust)) : usual;
}

void turn_to(int joint, Quatd orientation, Pose& pose) {
  const int above = parent_of(pose.skeleton(), joint);
  const Mat4d parent = matrix_in(pose, above);
  const Quatd now = orientation_of(parent * matrix_in(pose, joint, above));
  rotate_joint(pose, joint, orientation_of(parent), orientation * conjugate(now));
}

}  // namespace

double AnimatedLeg::reach() const noexcept { return std::max(kLongestReach * size(), span); }

double AnimatedLeg::depth() const noexcept {
  return std::max(-ball.y - std::min({to_sole[0].y, to_sole[1].y, to_sole[2].y}), 0.0);
}

void AnimatedLeg::turn_foot(Quatd rotation) noexcept {
  to_ankle = rotate(rotation, to_ankle);
  for (Vec3d& point : to_sole) point = rotate(rotation, point);
  side = rotate(rotation, side);
  orientation = rotation * orientation;
}

void AnimatedLeg::bend_toes(double ball_height, double weight) noexcept {
  Vec3d& tip = to_sole[2];
  const double lever = length(tip) + 1e-9;
  const double room = std::max(ball.y, ball_height) / lever;
  if (room > 1.5 || tip.y >= 0) return;
  // The arcsine of the room, but without its infinite slope at 1.
  const double allowed = room + room * room * room / 3;
  const double pitch = atan2(-tip.y, -cross(side, tip).y);
  toe_bend = weight * smoothstep(2.8 - pitch) *
             saturated(soft_positive(pitch - allowed, 0.1), kMostToeBend);
  tip = rotate(Quatd::from_axis_angle(side, -toe_bend), tip);
}

AnimatedLeg measure_leg(const Pose& pose, const PlantedRig& rig, const PlantedLeg& leg,
                        const Mat4d& pelvis) noexcept {
  const Limb& limb = leg.limb;
  const Mat4d hip = pelvis * matrix_in(pose, limb.start, rig.pelvis);
  const Mat4d knee = hip * matrix_in(pose, limb.middle, limb.start);
  const Mat4d ankle = knee * matrix_in(pose, limb.end, limb.middle);
  const Mat4d ball = leg.toe < 0 ? ankle : ankle * matrix_in(pose, leg.toe, limb.end);
  AnimatedLeg out{.hip = hip.column(3),
                  .ball = ball.column(3),
                  .to_ankle = ankle.column(3) - ball.column(3),
                  .side = normalized(ankle.linear() * leg.side),
                  .orientation = orientation_of(ankle),
                  .thigh = length(knee.column(3) - hip.column(3)),
                  .shin = length(ankle.column(3) - knee.column(3)),
                  .span = length(ankle.column(3) - hip.column(3))};
  const Vec3d under{0, -leg.ball_height, 0};
  if (leg.has_sole) {
    out.to_sole = {transform_point(ankle, leg.heel) - out.ball, under,
                   transform_point(ball, leg.tip) - out.ball};
  } else {
    const Vec3d ahead = cross(level_part(out.side), Vec3d{0, 1, 0});
    out.to_sole = {under - ahead * leg.to_heel, under, under + ahead * leg.to_tip};
  }
  return out;
}

SolvedLeg reach_for(const AnimatedLeg& leg, const LegGoal& goal, double stretch, double gait,
                    double seconds, FilteredLeg& filtered) noexcept {
  const auto follow = [&](Eased<double>& value, double target, double half_life) {
    if (seconds < 0) value = {target};
    if (seconds > 0) track(value, target, half_life, seconds);
    return value.value;
  };
  const double heel_angle = follow(filtered.heel_raise, heel_raise_for(leg, goal), kHeelHalfLife);
  const Quatd heel_raise = Quatd::from_axis_angle(normalized(rotate(goal.rotation, leg.side)),
                                                  soft_positive(heel_angle, kMostHeelRaise / 20));
  const Quatd rotation = heel_raise * goal.rotation;
  const Vec3d span = within_reach(goal.ball + rotate(rotation, leg.to_ankle) - goal.hip,
                                  leg.reach() * (1 + stretch), goal.freedom);

  const double size = leg.size();
  const double animated = knee_for(leg.span / size);
  const double straightest = knee_for(leg.reach() / size);
  const double wanted = std::max(knee_for(length(span) / size), straightest) - animated;
  const double raw = animated + follow(filtered.added, wanted, kAddedHalfLife);
  const double bend = raw + (follow(filtered.whole, raw, kKneeHalfLife) - raw) * gait;
  const double unscaled = size * knee_for(std::min(std::max(bend, straightest / 2), 0.999));
  // A knee that is well bent amplifies nothing.
  const double straightness = smoothstep(4 * length(span) / size - 2.6);
  const double excess = unscaled > 0 ? (length(span) / unscaled - 1) * straightness : 0;
  const double scale = 1 + saturated(excess, stretch);
  // Rather than snap its knee straight, a leg leaves its foot a little short for a moment.
  const double short_by = saturated(soft_positive(excess - stretch / 2, stretch), stretch * gait) *
                          unscaled * smoothstep(3 * goal.freedom);
  return {goal.hip + within_reach(span, length(span) - short_by, goal.freedom),
          rotation * leg.orientation,
          heel_raise,
          conjugate(heel_raise) * Quatd::from_axis_angle(rotate(rotation, leg.side), -leg.toe_bend),
          scale,
          gait > 0.5 ? 1 : (wanted > kOverextension / 4 ? kOverextension : 0)};
}

void pose_leg(const PlantedLeg& leg, const SolvedLeg& solved, Pose& pose) noexcept {
  Limb limb = leg.limb;
  limb.hinge = hinge_for(hinge_in(pose, limb), limb.hinge, solved.most_overextension);
  for (int joint = limb.end; joint != limb.start; joint = parent_of(pose.skeleton(), joint)) {
    Transform local = pose.get(joint);
    local.translation *= static_cast<float>(solved.scale);
    pose.set(joint, local);
  }
  solve_two_bone(limb, {cast<float>(solved.ankle)}, pose);
  turn_to(limb.end, solved.orientation, pose);
  if (leg.toe < 0 || solved.toe_bend.w == 1) return;
  rotate_joint(pose, leg.toe, orientation_of(matrix_in(pose, parent_of(pose.skeleton(), leg.toe))),
               solved.toe_bend);
}

}  // namespace tarsus::detail
