#include <algorithm>
#include <cmath>
#include <utility>

#include "play/clip_range.hpp"
#include "play/easing.hpp"
#include "play/foot_ik/foot_lock.hpp"
#include "tarsus/ik/joint_frames.hpp"
#include "tarsus/play/foot_planting.hpp"

// Foot IK for a whole character: locks each foot, adjusts the pelvis, and solves each leg by
// two-bone IK. As in footskate cleanup (Kovar, Schreiner and Gleicher, 2002), a leg lengthens a
// little rather than let its knee pop. Unlike there, the pelvis is smoothed by a spring, since
// later frames are not known.

namespace tarsus {
namespace detail {
namespace {

// Seconds.
constexpr double kHeightHorizon = 0.15;
constexpr double kSlopeHorizon = 0.3;

// Fractions of a leg's size.
/// A knee rotates ever faster as it straightens, so a leg goes past this only if its pose does.
constexpr double kLongestReach = 0.985;
constexpr double kMostPelvisDrop = 0.8;
/// A foot asks for this much less of it, times the square of its seconds from the ground.
constexpr double kPelvisDropFade = 4;
/// The crouch sets in gradually, over this.
constexpr double kPelvisDropOnset = 0.03;
/// A character that moves further in a frame was put there.
constexpr double kTeleport = 5;

/// The legs of one character in one frame.
struct Stance {
  std::span<const AnimatedLeg> legs;
  std::span<PlantedFoot> feet;
  /// Below the root, at height 0.
  Vec3d origin;
  double stretch = 0;
};

AnimatedLeg measure_leg(const Pose& pose, const PlantedLeg& leg, const Mat4d& pelvis_matrix,
                        int pelvis, const Transformd& to_world) {
  const Limb& limb = leg.limb;
  const Mat4d hip = pelvis_matrix * matrix_in(pose, limb.start, pelvis);
  const Mat4d knee = hip * matrix_in(pose, limb.middle, limb.start);
  const Mat4d ankle = knee * matrix_in(pose, limb.end, limb.middle);
  const Vec3d to_toe =
      leg.toe < 0 ? Vec3d{} : ankle.linear() * matrix_in(pose, leg.toe, limb.end).column(3);
  return {transform_point(to_world, hip.column(3)), transform_point(to_world, ankle.column(3)),
          rotate(to_world.rotation, to_toe), orientation_of(ankle),
          length(knee.column(3) - hip.column(3)) + length(ankle.column(3) - knee.column(3))};
}

double reach_of(const AnimatedLeg& leg) {
  return std::max(kLongestReach * leg.size, length(leg.hip - leg.ankle));
}

/// The rise along x and along z of the plane that best fits the ground under the feet.
Vec3d slope_under(const Stance& stance) {
  const auto count = static_cast<double>(stance.legs.size());
  const auto foothold = [&](std::size_t i) {
    return Vec3d{stance.legs[i].ankle.x, stance.feet[i].offset.value.y, stance.legs[i].ankle.z};
  };
  Vec3d mean;
  for (std::size_t i = 0; i < stance.legs.size(); ++i) mean += foothold(i) / count;
  // Feet that are nearly in a row say little of the slope across it.
  const double ridge = count * stance.legs[0].size * stance.legs[0].size / 100 + 1e-30;
  Vec3d by_x{ridge, 0, 0};
  Vec3d by_z{0, 0, ridge};
  for (std::size_t i = 0; i < stance.legs.size(); ++i) {
    const Vec3d away = foothold(i) - mean;
    by_x += away * away.x;
    by_z += away * away.z;
  }
  return Vec3d{by_x.y * by_z.z - by_z.y * by_x.z, 0, by_z.y * by_x.x - by_x.y * by_x.z} /
         (by_x.x * by_z.z - by_x.z * by_x.z);
}

/// The height of the floor that the body walks on.
double body_height(const Stance& stance, Vec3d slope) {
  double sum = 0;
  for (std::size_t i = 0; i < stance.legs.size(); ++i) {
    sum += stance.feet[i].offset.value.y - dot(slope, stance.legs[i].ankle - stance.origin);
  }
  return sum / static_cast<double>(stance.legs.size());
}

/// How far a hip at `span` from its ankle must come down to be within `reach` of it.
double drop_for(Vec3d span, double reach) {
  return span.y -
         std::sqrt(std::max(reach * reach - span.x * span.x - span.z * span.z, reach * reach / 10));
}

/// How far the body should come down for the footholds that are in use or soon will be.
double wanted_drop(const Stance& stance, const Transformd& body) {
  double wanted = 0;
  for (std::size_t i = 0; i < stance.legs.size(); ++i) {
    const AnimatedLeg& leg = stance.legs[i];
    const PlantedFoot& foot = stance.feet[i];
    Vec3d ankle = leg.ankle + foot.offset.value;
    ankle.y = leg.ankle.y + std::min(foot.offset.value.y, foot.landing.y);
    const double away = std::min(foot.contact, 0.0);
    const double drop = drop_for(transform_point(body, leg.hip) - ankle, reach_of(leg));
    wanted = std::max(wanted, std::min(drop, kMostPelvisDrop * leg.size) -
                                  kPelvisDropFade * leg.size * away * away);
  }
  return wanted;
}

/// How far it must come down for the feet that are still to stay so.
double needed_drop(const Stance& stance, const Transformd& body) {
  double needed = -stance.legs[0].size;
  for (std::size_t i = 0; i < stance.legs.size(); ++i) {
    const AnimatedLeg& leg = stance.legs[i];
    const Vec3d span = transform_point(body, leg.hip) - ankle_of(leg, stance.feet[i]);
    const double drop = drop_for(span, reach_of(leg) * (1 + stance.stretch));
    needed = std::max(needed, std::min(drop, kMostPelvisDrop * leg.size) - stance.feet[i].slack);
  }
  return needed;
}

/// At least both, and without a kink where they are within `width` of each other.
double smooth_max(double a, double b, double width) {
  const double near = std::max(width - std::abs(a - b), 0.0);
  return std::max(a, b) + (near > 0 ? near * near / (4 * width) : 0);
}

/// Where the body goes, as a move of the world from where the pose has it over height 0.
Transformd adjust_pelvis(const Stance& stance, double lean, double seconds, bool is_new,
                         PlantingState& state) {
  auto& [has_begun, origin, height, pelvis_drop, slope, feet] = state.inner;
  const auto follow = [&](auto& eased, auto target, double horizon) {
    if (is_new) eased = {target};
    ease(eased, target, horizon, seconds);
  };
  follow(slope, lean > 0 ? slope_under(stance) * lean : Vec3d{}, kSlopeHorizon);
  follow(height, body_height(stance, slope.value), kHeightHorizon);

  Transformd body{.rotation = shortest_arc({0, 1, 0}, {-slope.value.x, 1, -slope.value.z})};
  // It leans at the height of its hips, which so stay above their feet.
  const Vec3d pivot = stance.origin + Vec3d{0, stance.legs[0].hip.y, 0};
  body.translation = pivot - rotate(body.rotation, pivot) + Vec3d{0, height.value, 0};
  const double needed = needed_drop(stance, body);
  follow(pelvis_drop, std::max(needed, wanted_drop(stance, body)), kHeightHorizon);
  pelvis_drop.value = std::max(pelvis_drop.value, needed);
  body.translation.y -=
      smooth_max(pelvis_drop.value, needed, kPelvisDropOnset * stance.legs[0].size);
  return body;
}

/// Moves a joint by a rigid motion of model space.
void move_joint(const Transformd& motion, int joint, Pose& pose) {
  const Mat4d parent = matrix_in(pose, parent_of(pose.skeleton(), joint));
  const std::optional<Mat4d> to_parent = affine_inverse(parent);
  if (!to_parent) return;
  Transform local = pose.get(joint);
  const Vec3d moved =
      transform_point(motion, transform_point(parent, cast<double>(local.translation)));
  local.translation = cast<float>(transform_point(*to_parent, moved));
  pose.set(joint, local);
  rotate_joint(pose, joint, orientation_of(parent), motion.rotation);
}

/// A foot that its pose lifts anyway is not raised over a step on top of that, which would fold the
/// leg up to the hip.
Vec3d ankle_under(const AnimatedLeg& leg, const PlantedFoot& foot, const Transformd& body) {
  const Vec3d ankle = ankle_of(leg, foot);
  const double raised = std::max(ankle.y - transform_point(body, leg.ankle).y, 0.0);
  const double spare = std::min(leg.heel_lift, leg.toe_lift) - 2 * lock_height(leg.size);
  return spare > 0
             ? ankle - Vec3d{0, raised * spare / std::sqrt(raised * raised + spare * spare), 0}
             : ankle;
}

/// Multiplies the bones from `joint` up to `top` by `factor`.
void lengthen(int joint, int top, double factor, Pose& pose) {
  for (; joint != top && joint >= 0 && factor != 1; joint = parent_of(pose.skeleton(), joint)) {
    Transform local = pose.get(joint);
    local.translation *= static_cast<float>(factor);
    pose.set(joint, local);
  }
}

/// The factor by which a leg lengthens to span `distance`. Its knee opens ever more slowly as it
/// nears its reach, and the bones make up the rest.
double stretch_for(const AnimatedLeg& leg, double distance, double most) {
  const double soft = std::min(reach_of(leg) - length(leg.hip - leg.ankle), 2 * most * leg.size);
  const double opened = -smooth_max(-distance, -reach_of(leg), soft);
  return distance > opened ? distance / opened : 1;
}

void place_foot(const Limb& limb, Vec3d ankle, Quatd orientation, Pose& pose) {
  solve_two_bone(limb, {cast<float>(ankle)}, pose);
  const int above = parent_of(pose.skeleton(), limb.end);
  const Mat4d parent = matrix_in(pose, above);
  const Quatd now = orientation_of(parent * matrix_in(pose, limb.end, above));
  rotate_joint(pose, limb.end, orientation_of(parent), orientation * conjugate(now));
}

}  // namespace
}  // namespace detail

void FootPlanter::plant(PlantingState& state, double seconds, const Placement& root,
                        std::span<const float> contacts, GroundQuery ground, Pose& pose,
                        float weight) const {
  seconds = seconds > 1e-7 ? detail::usable_seconds(seconds) : 0;
  const Vec3d origin = root.position * Vec3d{1, 0, 1};
  const Transformd to_world = to_transform({origin, root.heading});
  const Mat4d pelvis = detail::matrix_in(pose, pelvis_);
  std::array<detail::AnimatedLeg, kMaxPlantedLegs> legs;
  const detail::Stance stance{std::span(legs).first(legs_.size()),
                              std::span(state.inner.feet).first(legs_.size()), origin, stretch_};

  bool is_new = state.inner.has_begun == 0;
  for (std::size_t i = 0, next = 0; i < legs_.size(); ++i) {
    legs[i] = detail::measure_leg(pose, legs_[i], pelvis, pelvis_, to_world);
    legs[i].heel_lift = legs[i].ankle.y - legs_[i].ankle_height;
    legs[i].toe_lift = legs_[i].toe < 0 ? legs[i].heel_lift
                                        : legs[i].ankle.y + legs[i].to_toe.y - legs_[i].toe_height;
    legs[i].heel_contact = contacts[next++];
    legs[i].toe_contact = legs_[i].toe < 0 ? -detail::kContactHorizon : contacts[next++];
    // A character without size, or nowhere, has nothing to plant.
    if (!(legs[i].size > 0) || !std::isfinite(length(legs[i].ankle) + root.position.y))
      return void(state = {});
    const Vec3d jump = legs[i].ankle - stance.feet[i].animated +
                       Vec3d{0, root.position.y - state.inner.height.value, 0};
    is_new = is_new || !(length(jump) < detail::kTeleport * legs[i].size);
  }
  state.inner.has_begun = 1;

  const double moved = length(origin - std::exchange(state.inner.origin, origin));
  const detail::Terrain terrain{ground, root.position.y, align_, seconds > 0 ? moved / seconds : 0};
  for (std::size_t i = 0; i < legs_.size(); ++i) {
    const bool all_stand = std::ranges::all_of(stance.feet, [](const detail::PlantedFoot& foot) {
      return foot.contact >= 0 && foot.shuffle == 0;
    });
    if (is_new) {
      detail::begin_foot(legs[i], terrain, stance.feet[i]);
    } else if (seconds > 0) {
      detail::move_foot(legs[i], terrain, seconds, all_stand, stance.feet[i]);
    }
  }
  const Transformd body = detail::adjust_pelvis(stance, lean_, seconds, is_new, state);
  if (!(weight > 0)) return;

  // Back from the world to model space, and only `weight` of the way from the pose.
  const double ik_weight = std::min(weight, 1.0F);
  const Quatd to_model = conjugate(to_world.rotation);
  const auto point_in_model = [&](Vec3d animated, Vec3d planted) {
    return rotate(to_model, lerp(animated - origin, planted - root.position, ik_weight));
  };
  const auto rotation_in_model = [&](Quatd rotation) {
    return nlerp(Quatd{}, to_model * rotation * to_world.rotation, ik_weight);
  };
  detail::move_joint(
      {point_in_model(origin, transform_point(body, origin)), rotation_in_model(body.rotation)},
      pelvis_, pose);
  for (std::size_t i = 0; i < legs_.size(); ++i) {
    const Limb& limb = legs_[i].limb;
    const detail::PlantedFoot& foot = stance.feet[i];
    const Vec3d hip = point_in_model(legs[i].hip, transform_point(body, legs[i].hip));
    const Vec3d span =
        point_in_model(legs[i].ankle, detail::ankle_under(legs[i], foot, body)) - hip;
    // A moving foot that the body has not come down for falls short of its place.
    const double wanted = detail::stretch_for(legs[i], length(span), stretch_);
    const double stretch = std::min(wanted, 1.0 + stretch_);
    detail::lengthen(limb.end, limb.start, stretch, pose);
    detail::lengthen(legs_[i].toe, limb.end, 1 + (foot.stretch - 1) * ik_weight, pose);
    detail::place_foot(limb, hip + span * (stretch / wanted),
                       rotation_in_model(foot.tilt) * legs[i].orientation, pose);
  }
}

}  // namespace tarsus
