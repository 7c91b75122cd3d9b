#include "play/foot_ik/plant.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "play/clip_range.hpp"
#include "play/easing.hpp"
#include "play/foot_ik/pelvis.hpp"
#include "tarsus/ik/joint_frames.hpp"

// Foot IK for a whole character: warps the strides, moves each foot, adjusts the pelvis, and bends
// each leg. What it remembers lies in the world, and moves with the ground.

namespace tarsus {
namespace detail {
namespace {

// Seconds.
constexpr double kTurnHorizon = 0.28;
constexpr double kGaitHorizon = 0.15;
constexpr double kLandingHorizon = 0.25;
constexpr double kYawHalfLife = 0.08;

// Fractions of a leg.
/// A character that moves further in a frame was put there.
constexpr double kPutThere = 5;
/// How far the pelvis may come down for strides that are lengthened.
constexpr double kLongStrideDrop = 0.02;
/// Each second. Ground that seems to rise faster is another step of a stair.
constexpr double kFastestLift = 12;

/// How much of a turn of the strides the hips of a biped take, and the body of any other.
constexpr double kHipShare = 0.7;

template <class Doubles>
bool is_bounded(const Doubles& state) {
  const auto numbers = std::bit_cast<std::array<double, sizeof(Doubles) / sizeof(double)>>(state);
  return std::ranges::all_of(numbers, [](double number) { return std::abs(number) < 1e14; });
}

/// Whether the state can be gone on from, as it may have come from damaged bytes.
bool is_sound(const PlantedBody& body, std::span<const PlantedFoot> feet, double size) {
  const auto is_small = [](const auto& eased, double most) {
    return length(Vec3d{1, 1, 1} * eased.value) + length(Vec3d{1, 1, 1} * eased.rate) / 1000 <
           2 * most;
  };
  const auto is_near = [&](const Eased<double>& height) {
    return is_small(Eased<double>{height.value - body.root.position.y, height.rate},
                    4 * kPutThere * size);
  };
  const auto is_sound_foot = [&](const PlantedFoot& foot) {
    return is_bounded(foot) && is_small(foot.offset, size) && is_small(foot.twist, 2) &&
           is_near(foot.floor) && is_small(foot.slope, 4) && is_small(foot.leg.added, 2) &&
           is_small(foot.leg.whole, 2) && is_small(foot.leg.heel_raise, 2) &&
           foot.to_landing >= 0 && foot.progress >= 0 && foot.progress <= 1 && foot.ramp >= 0 &&
           foot.ramp < 1 && length(foot.shift) + length(foot.support) < kPutThere * size &&
           length(foot.grade) < 4;
  };
  return body.has_begun == 1 && is_bounded(body) && is_near(body.height) &&
         is_small(body.drop, 2 * size) && is_small(body.grade, 4) && is_small(body.lean, 4) &&
         is_small(body.gait, 2) && is_small(body.air, 2) && is_small(body.stride_angle, 4) &&
         is_small(body.stance_angle, 4) && std::ranges::all_of(feet, is_sound_foot);
}

/// Moves all that is remembered with the ground, which has turned about the root.
void carry(const Placement& carried, double rise, PlantedBody& body, std::span<PlantedFoot> feet) {
  const Vec3d pivot = level_part(body.root.position);
  const Vec3d shift = level_part(carried.position) + Vec3d{0, rise, 0};
  const auto turn = [&](Vec3d& v) { v = turned(v, carried.heading); };
  body.root = {body.root.position + shift, body.root.heading + carried.heading};
  body.height.value += rise;
  if (shift == Vec3d{} && carried.heading == 0) return;
  for (PlantedFoot& foot : feet) {
    for (Vec3d* point : {&foot.animated, &foot.start, &foot.foothold, &foot.profile.origin})
      *point = pivot + turned(*point - pivot, carried.heading) + shift;
    for (Vec3d* vector : {&foot.side, &foot.offset.value, &foot.offset.rate, &foot.shift,
                          &foot.support, &foot.grade, &foot.profile.direction})
      turn(*vector);
    foot.floor.value += rise;
    for (double& height : foot.profile.heights) height += rise;
    for (GroundProfile::Edge& edge : foot.profile.edges)
      edge = {edge.at, edge.before + rise, edge.after + rise};
  }
}

/// How far the ground has risen where the root was, whether or not it declares a velocity. In the
/// air, or with no ground, the root is the floor.
double rise_of(const Planting& planting, const FootFrame& frame, bool is_grounded,
               const PlantedBody& body) {
  if (!is_grounded || body.is_grounded == 0) return frame.floor - body.ground;
  const Vec3d was =
      level_part(body.root.position + planting.carried.position) + Vec3d{0, frame.floor, 0};
  const double rise = frame.terrain.find(was).value_or(Surface{body.ground}).height - body.ground;
  const double own = rise - planting.carried.position.y;
  return std::abs(own) < kFastestLift * frame.terrain.size * std::min(frame.seconds, 1.0 / 30)
             ? rise
             : rise - own;
}

/// Stride and orientation warping, in model space.
struct Warp {
  Vec3d direction;
  double stride = 1;
  double stride_angle = 0;
  double stance_angle = 0;
  /// How far a biped's feet are brought level with each other, at this distance along the
  /// direction.
  double squaring = 0;
  double middle = 0;

  [[nodiscard]] Vec3d of(Vec3d point, Vec3d centre) const {
    const Vec3d swing = direction * dot(point - centre, direction);
    point -= direction * ((dot(centre, direction) - middle) * squaring);
    return turned(point - swing, stance_angle) + turned(swing * stride, stride_angle);
  }
};

Warp follow_warp(const PlantedRig& rig, const Stepping& stepping, double seconds, bool is_new,
                 PlantedBody& body) {
  const double share = (rig.legs.size() > 2 ? kHipShare : 1) * smoothstep(4 * stepping.gait) *
                       smoothstep(4 * stepping.stride);
  if (is_new) {
    body.stride_angle = {stepping.angle};
    body.stance_angle = {stepping.angle * share};
  }
  ease(body.stride_angle, stepping.angle, kTurnHorizon, seconds);
  ease(body.stance_angle, stepping.angle * share, kTurnHorizon, seconds);
  // One foot ahead, as an idle has it, would make short steps limp up stairs.
  return {stepping.direction,
          stepping.stride,
          body.stride_angle.value,
          body.stance_angle.value,
          rig.legs.size() == 2 ? stepping.stairs * smoothstep(4 * stepping.gait) : 0,
          dot(stepping.feet[0].centre + stepping.feet[1].centre, stepping.direction) / 2};
}

/// Warps a leg and its forecast, and takes the leg from model space to the world.
void warp_leg(const Warp& warp, double hip_angle, const Placement& root, AnimatedLeg& leg,
              FootForecast& forecast) {
  leg.ball += forecast.retiming;
  for (Vec3d* point : {&leg.ball, &forecast.now, &forecast.arriving, &forecast.middle})
    *point = warp.of(*point, forecast.centre);
  // Shorter steps are lower too.
  const double lift = std::min(leg.ball.y - forecast.ball_floor,
                               leg.ball.y + leg.to_ankle.y - forecast.ankle_floor);
  if (warp.stride < 1) leg.ball.y -= std::max(lift, 0.0) * (1 - warp.stride) * (1 - warp.stride);
  leg.ball = level_part(root.position) + turned(leg.ball, root.heading);
  leg.hip = level_part(root.position) + turned(leg.hip, root.heading + hip_angle);
  leg.turn_foot(Quatd::from_axis_angle({0, 1, 0}, root.heading + warp.stance_angle));
}

/// How far a swinging foot must move to keep as clear of its hip as the pose has it. A leg that is
/// tucked up would otherwise be folded shut, where the least movement spins its knee.
Vec3d unfolding(const Foot& foot, const LegGoal& goal) {
  const AnimatedLeg& leg = *foot.leg;
  // Over steps the body rises instead.
  if (foot.state->profile.edge_count > 0) return {};
  const Vec3d span = goal.ball + rotate(goal.rotation, leg.to_ankle) - goal.hip;
  const double lacking = std::min(leg.span, leg.size() / 2) - length(span);
  return normalized(span) * (soft_positive(lacking, leg.size() / 50) * goal.freedom);
}

/// The foot that is most strained takes a step, if the others can bear the body.
void relieve(std::span<const Foot> feet) {
  const auto swings = [](const Foot& foot) { return foot.state->to_landing > 0; };
  const Foot& worst = *std::ranges::max_element(feet, {}, strain_of);
  const bool is_standing = worst.forecast->phase == FootForecast::Phase::kStanding;
  const auto most = std::max<std::ptrdiff_t>(std::ssize(feet) / 2, 1);
  if (strain_of(worst) > 1 &&
      (!is_standing || std::ranges::count_if(feet, swings) < most || must_leap(worst)))
    begin_own_step(worst);
}

/// An action's feet go as authored, unless a warp drags its body. They are then held like those of
/// a stand, and take steps of their own until they have caught up.
void follow_drag(const Planting& planting, std::span<const PlantedFoot> feet, Stepping& stepping,
                 FootFrame& frame, PlantedBody& body) {
  // In legs, or radians; and each second.
  constexpr double kUnseen = 0.01;
  const double size = frame.terrain.size;
  const auto lags = [&](const PlantedFoot& foot) {
    return foot.to_landing > 0 ||
           length(foot.offset.value - foot.shift) / size + std::abs(foot.twist.value) > kUnseen;
  };
  if (stepping.drag == 0 && (stepping.grip > 0.99 || std::ranges::none_of(feet, lags)))
    body.is_dragged = 0;
  if (stepping.drag > 0 && length(frame.velocity) / size + std::abs(frame.yaw_rate) > kUnseen / 10)
    body.is_dragged = 1;
  if (body.is_dragged == 0) return;
  frame.is_dragged = true;
  frame.drag = stepping.drag;
  frame.grip = smoothstep(2 * planting.weight - 1);
  for (FootForecast& foot : stepping.feet) {
    if (stepping.is_action && foot.phase == FootForecast::Phase::kStance)
      foot.phase = FootForecast::Phase::kStanding;
  }
}

/// A biped takes the fewest treads at a time that its legs can keep up with. Any other keeps to
/// about its own stride.
double step_for_stairs(std::span<const Foot> feet, const Stepping& stepping, PlantedBody& body) {
  // Steps a second, for a leg of 1 m: of one tread, and of more.
  constexpr double kFastestSingle = 3;
  constexpr double kFastestSteps = 7;
  constexpr double kHysteresis = 0.08;
  const double size = feet[0].shape->size;
  double tread = 0;
  double shift = 0;
  for (const Foot& foot : feet) {
    tread = std::max(tread, foot.state->tread);
    shift +=
        dot(foot.state->shift, foot.state->profile.direction) / static_cast<double>(feet.size());
  }
  if (!(tread > size / 10) || stepping.step_length < tread / 4) return body.treads = 0;

  const auto treads_at = [&](double bias) {
    if (feet.size() > 2)
      return std::max(std::floor(1.6 * stepping.step_length * bias / tread + 0.5), 1.0);
    const double rate = length(stepping.velocity) * bias / tread * std::sqrt(size);
    return 2 * std::max(rate < kFastestSingle && tread > size / 4 ? 1 : 2.0,
                        std::ceil(rate / kFastestSteps));
  };
  if (body.treads < treads_at(1 - kHysteresis) || body.treads > treads_at(1 + kHysteresis))
    body.treads = treads_at(1);
  // The steps drift to where the feet need no shift.
  return body.treads * tread / 2 + std::clamp(shift / 3, -tread / 6, tread / 6);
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

void turn_spine(std::span<const int> spine, double angle, Pose& pose) {
  for (const int joint : angle != 0 ? spine : spine.first(0)) {
    rotate_joint(pose, joint, orientation_of(matrix_in(pose, parent_of(pose.skeleton(), joint))),
                 Quatd::from_axis_angle({0, 1, 0}, angle / static_cast<double>(spine.size())));
  }
}

/// Back from the world to model space, and only `weight` of the way from the pose.
struct ToModel {
  Placement root;
  double weight;

  [[nodiscard]] Vec3d point(Vec3d animated, Vec3d planted) const {
    return lerp(animated, turned(planted - root.position, -root.heading), weight);
  }
  [[nodiscard]] Quatd orientation(Quatd animated, Quatd planted) const {
    return nlerp(animated, Quatd::from_axis_angle({0, 1, 0}, -root.heading) * planted, weight);
  }
  [[nodiscard]] Quatd rotation(Quatd planted) const {
    return orientation({}, planted * Quatd::from_axis_angle({0, 1, 0}, root.heading));
  }
};

/// Catches the state up with the root and the ground, and says whether it must start anew.
bool catch_up(const Planting& planting, FootFrame& frame, PlantedBody& body,
              std::span<PlantedFoot> feet) {
  const double size = frame.terrain.size;
  const std::optional<Surface> under =
      planting.is_airborne ? std::nullopt : frame.terrain.find(planting.root.position);
  frame.floor = under ? under->height : planting.root.position.y;
  const bool is_new = !is_sound(body, feet, size) ||
                      !(length(planting.root.position - body.root.position) < kPutThere * size);
  if (is_new) {
    body = {.has_begun = 1, .root = planting.root};
  } else {
    carry(planting.carried, rise_of(planting, frame, under.has_value(), body), body, feet);
  }
  if (frame.seconds > 0) {
    const double yaw_rate = wrap_near(planting.root.heading - body.root.heading, 0) / frame.seconds;
    body.yaw_rate += (yaw_rate - body.yaw_rate) * damped_fraction(frame.seconds, kYawHalfLife);
  }
  frame.yaw_rate = body.yaw_rate;
  frame.body = is_new ? frame.floor : body.height.value - body.drop.value;
  frame.lean = body.lean.value;
  body.ground = frame.floor;
  body.is_grounded = under ? 1 : 0;
  return is_new;
}

}  // namespace

double plant_feet(const PlantedRig& rig, const Planting& planting, Stepping stepping,
                  PlantedBody& body, std::span<PlantedFoot> states, Pose& pose) {
  const std::size_t count = rig.legs.size();
  const Placement& root = planting.root;
  const Mat4d pelvis = matrix_in(pose, rig.pelvis);
  std::array<AnimatedLeg, kMaxPlantedLegs> posed;
  for (std::size_t i = 0; i < count; ++i) {
    posed[i] = measure_leg(pose, rig, rig.legs[i], pelvis);
    // A character without size, or nowhere, has nothing to plant.
    if (!(posed[i].size() * rig.legs[i].size > 0) ||
        !std::isfinite(length(posed[i].ball + root.position) + root.heading))
      return body.has_begun = 0;
  }

  FootFrame frame{.seconds = planting.seconds > 1e-7 ? usable_seconds(planting.seconds) : 0,
                  .root = root,
                  .velocity = turned(level_part(stepping.velocity), root.heading),
                  .terrain = {planting.ground, root.position.y, rig.legs[0].size},
                  .is_airborne = planting.is_airborne,
                  .grip = smoothstep(2 * stepping.grip * planting.weight - 1),
                  .align = rig.align};
  const bool is_new = catch_up(planting, frame, body, states);
  const double gait = planting.is_airborne ? 0 : smoothstep(8 * stepping.gait) * frame.grip;
  if (is_new) body.gait = {gait};
  ease(body.gait, gait, kGaitHorizon, frame.seconds);
  frame.gait = std::clamp(body.gait.value, 0.0, 1.0);
  ease(body.air, 0.0, kLandingHorizon, frame.seconds);
  if (planting.is_airborne && planting.ground) body.air = {1};
  frame.air = std::clamp(body.air.value, 0.0, 1.0);
  frame.solidity = std::max({frame.gait, frame.air, shown_gait(stepping.gait) * frame.grip});
  follow_drag(planting, states, stepping, frame, body);
  const Warp warp = follow_warp(rig, stepping, frame.seconds, is_new, body);
  const double hip_angle = warp.stance_angle * (count > 2 ? 1 : kHipShare);

  std::array<AnimatedLeg, kMaxPlantedLegs> legs = posed;
  std::array<Foot, kMaxPlantedLegs> room{};
  const std::span<Foot> feet = std::span(room).first(count);
  for (std::size_t i = 0; i < count; ++i) {
    warp_leg(warp, hip_angle, root, legs[i], stepping.feet[i]);
    if (rig.legs[i].toe >= 0 && rig.legs[i].has_sole)
      legs[i].bend_toes(rig.legs[i].ball_height, frame.gait);
    if (planting.is_airborne) stepping.feet[i].phase = FootForecast::Phase::kFree;
    feet[i] = {&frame, &rig.legs[i], &legs[i], &stepping.feet[i], &states[i]};
    if (is_new) begin_foot(feet[i]);
  }
  if (frame.seconds > 0) relieve(feet);
  std::array<LegGoal, kMaxPlantedLegs> goals;
  for (std::size_t i = 0; i < count; ++i) {
    if (frame.seconds > 0) move_foot(feet[i]);
    goals[i] = place_foot(feet[i]);
  }
  const double slack = kLongStrideDrop * rig.legs[0].size * smoothstep(10 * (warp.stride - 1));
  const Transformd motion = adjust_pelvis(feet, goals, rig.lean, slack, is_new, body);
  body.root = root;

  const ToModel to_model{root, planting.weight};
  const Quatd hip_turn = Quatd::from_axis_angle({0, 1, 0}, hip_angle);
  move_joint({to_model.point({}, transform_point(motion, level_part(root.position))),
              to_model.rotation(motion.rotation * hip_turn)},
             rig.pelvis, pose);
  turn_spine(rig.spine, -hip_angle * planting.weight, pose);
  for (std::size_t i = 0; i < count; ++i) {
    goals[i].hip = transform_point(motion, legs[i].hip);
    LegGoal unfolded = goals[i];
    unfolded.ball += unfolding(feet[i], goals[i]);
    SolvedLeg leg = reach_for(legs[i], unfolded, rig.stretch, frame.gait,
                              is_new ? -1 : frame.seconds, states[i].leg);
    leg.ankle.y += depth_if_short(feet[i], goals[i], leg);
    pose_leg(rig.legs[i],
             {to_model.point(posed[i].ball + posed[i].to_ankle, leg.ankle),
              to_model.orientation(posed[i].orientation, leg.orientation),
              to_model.rotation(leg.heel_raise), to_model.rotation(leg.toe_bend),
              1 + (leg.scale - 1) * planting.weight, leg.most_overextension},
             pose);
  }
  return step_for_stairs(feet, stepping, body);
}

}  // namespace detail

void FootPlanter::plant(PlantingState& state, double seconds, const Placement& root,
                        std::span<const float> contacts, GroundQuery ground, Pose& pose,
                        float weight) const {
  using Phase = detail::FootForecast::Phase;
  auto& [body, feet] = state.inner;
  detail::Stepping stepping;
  if (body.has_begun != 0 && seconds > 1e-7)
    stepping.velocity = turned(root.position - body.root.position, -root.heading) / seconds;
  for (std::size_t i = 0, next = 0; i < rig_.legs.size(); ++i) {
    const detail::PlantedLeg& leg = rig_.legs[i];
    double contact = contacts[next++];
    if (leg.toe >= 0) contact = std::max<double>(contact, contacts[next++]);
    detail::FootForecast& forecast = stepping.feet[i];
    forecast = {.ankle_floor = leg.ankle_height, .ball_floor = leg.ball_height};
    if (contact >= 0) {
      forecast.phase = contact < detail::kContactHorizon ? Phase::kStance : Phase::kStanding;
    } else if (contact > -detail::kContactHorizon) {
      // Only the nearer edge is known, so until half-way a swing is taken to be a walk's.
      constexpr double kUsualSwing = 0.45;
      forecast.phase = Phase::kSwing;
      forecast.to_landing =
          contact < feet[i].contact ? std::max(kUsualSwing + contact, -contact) : -contact;
      forecast.swing = std::max(kUsualSwing, -2 * contact);
    }
    feet[i].contact = contact;
  }
  const detail::Planting planting{.seconds = seconds,
                                  .root = root,
                                  .ground = ground,
                                  .weight = weight > 0 ? std::min(weight, 1.0F) : 0};
  detail::plant_feet(rig_, planting, stepping, body, std::span(feet).first(rig_.legs.size()), pose);
}

}  // namespace tarsus
