#include "play/foot_ik/foot_lock.hpp"

#include <algorithm>
#include <cmath>

#include "play/easing.hpp"

// Foot locking with footstep prediction (Johansen, 2009). A foot is its animation plus an offset.
// Through a stance the offset takes up all that the ball would slide; through a swing it is eased
// to what the next foothold needs, and the foot is lifted clear of the ground and of any steps.
//
// Johansen replaces the whole path of a swing. Here the animation keeps it, so that a good clip on
// level ground stays as it is. A foot that no gait is going to move takes steps of its own.

namespace tarsus::detail {
namespace {

using SwingPhase = FootForecast::Phase;

// Seconds.
constexpr double kOwnStepTime = 0.42;
constexpr double kGaitStepTime = 0.25;
constexpr double kQuickestStep = 0.2;
/// A gait's foot that is about to be strained lifts this early, as it takes that long to let go.
constexpr double kStrainLead = 0.1;
/// A swing that its gait has left ends within this: if it has stopped, and if it has the foot down.
constexpr double kLastStepTime = 0.3;
constexpr double kLateLandingTime = 0.08;
/// In which a foot that nothing holds returns to its animation.
constexpr double kReturnHorizon = 0.15;
constexpr double kShortestHorizon = 0.05;
/// In which a foot is lifted clear of the ground, unless that is outside the fractions below.
constexpr double kLiftTime = 0.16;

// Fractions of a swing.
constexpr double kShortestLift = 0.2;
constexpr double kLongestLift = 0.32;
/// In which a foot is lifted over the edges of steps, and in which a step of its own lets it go.
constexpr double kEdgeRamp = 0.2;
constexpr double kOwnStepRamp = 0.33;
/// With less than this left, a foot stays down.
constexpr double kLeastSwing = 0.4;

// Fractions of a leg.
/// A foot that its pose lifts higher than this is not held, whatever the gait says.
constexpr double kHighestHeld = 0.16;
/// How far from its animation a foot takes a step: at rest, while the body moves, and in a gait.
constexpr double kRestingStrain = 0.05;
constexpr double kStandingStrain = 0.22;
constexpr double kGaitStrain = 0.55;
/// How far ahead of a dragged body a foot lands, and how far behind that it must lift.
constexpr double kDraggedReach = 0.3;
/// How far above its foothold a foot at rest takes one.
constexpr double kHighestPerch = 0.07;
/// A foot is at most this far from its animation, and gives way over the last part of that.
constexpr double kLongestOffset = 0.7;
constexpr double kGivingWay = 0.3;
/// A swing that is further off than this hurries back, since a tucked leg would spin its knee.
constexpr double kUnhurriedOffset = 0.15;
/// How far ahead of its animation a foot lands, for what it would slide in the stance.
constexpr double kLongestLead = 0.1;
/// A sole that sinks is raised gradually over this.
constexpr double kSinkOnset = 0.007;
/// A gait's foot that is about this near the floor is put on it.
constexpr double kNearFloor = 0.014;
/// Kept from a riser.
constexpr double kRiserGap = 0.045;

/// Each second. A slower body is at rest; ground that changes faster under a foot is another step.
constexpr double kRestingSpeed = 0.04;
constexpr double kFastestGround = 4;
/// Each second. The steps of a slower body say little of the way that it goes.
constexpr double kShufflingSpeed = 0.4;
/// Each second, beside half the speed of the body.
constexpr double kFastestCatchUp = 1.5;

/// Radians from its animation at which a foot takes a step: at rest, and while the body moves.
constexpr double kRestingTwist = 0.2;
constexpr double kStandingTwist = 0.35;
constexpr double kMostTwist = 1.1;

/// As PlantedFoot::is_own_step has it.
constexpr double kStepDown = 2;

Vec3d at_height(Vec3d point, double height) { return {point.x, height, point.z}; }

/// How high a swinging foot is at least. A small character's steps must show too.
double clearance_of(double size) { return std::max(0.035 * size, std::min(0.028, size / 13)); }

/// How far the pose has the foot off the floor.
double lift_of(const Foot& foot) {
  const AnimatedLeg& leg = *foot.leg;
  return leg.ball.y +
         std::min({-foot.forecast->ball_floor, leg.to_ankle.y - foot.forecast->ankle_floor,
                   leg.to_sole[0].y, leg.to_sole[2].y});
}

Vec3d ball_of(const Foot& foot) {
  return at_height(foot.leg->ball + foot.state->offset.value, foot.state->floor.value);
}

/// Above 1, only its toe's tip or its heel holds the foot up, on the next tread.
double perch_of(const Foot& foot) {
  const PlantedFoot& state = *foot.state;
  // A foot that missed its foothold has that tread's height, though its ball is over another.
  const double under = state.profile.edge_count > 0
                           ? foot.frame->terrain.probe(state.foothold).height
                           : state.foothold.y;
  return (state.floor.value - std::min(under, state.foothold.y)) /
         (kHighestPerch * foot.shape->size);
}

/// 0 at both ends of a swing and 1 in its middle.
double arch(double progress, double ramp) {
  return ramp > 0 ? smoothstep(std::min(progress, 1 - progress) / ramp) : 1;
}

/// Where a point of model space will be in the world.
Vec3d foreseen(const FootFrame& frame, Vec3d point, double seconds) {
  if (frame.is_dragged) seconds = std::min(seconds, frame.drag);
  const double yaw = std::clamp(frame.yaw_rate * seconds, -1.5, 1.5);
  return level_part(frame.root.position + turned(frame.velocity * seconds, yaw / 2) +
                    turned(point, frame.root.heading + yaw));
}

/// A gait cannot wait for a slow step, and a dragged body takes quicker ones the faster it goes.
double own_step_time(const Foot& foot) {
  if (!foot.frame->is_dragged)
    return foot.forecast->phase == SwingPhase::kStance ? kGaitStepTime : kOwnStepTime;
  const double pace = length(foot.frame->velocity) / (2 * kDraggedReach * foot.shape->size) +
                      std::abs(foot.frame->yaw_rate) / (2 * kStandingTwist);
  return std::clamp(1 / (pace + 1e-9), kQuickestStep, 0.75 * kOwnStepTime);
}

/// How far the foot is from its pose, without what a dragged body is about to make up.
double lag_of(const Foot& foot) {
  const Vec3d lag = foot.state->offset.value - foot.state->shift;
  if (foot.frame->drag == 0) return length(lag);
  const Vec3d way = normalized(foot.frame->velocity);
  return length(lag - way * std::max(dot(lag, way), 0.0));
}

double lift_ramp_for(double swing) {
  return std::clamp(kLiftTime / swing, kShortestLift, kLongestLift);
}

void lift_off(const Foot& foot, double seconds, double progress, double ramp) {
  PlantedFoot& state = *foot.state;
  state.to_landing = seconds;
  state.progress = progress;
  state.ramp = ramp;
  state.lift_ramp = lift_ramp_for(seconds);
  state.start = at_height(state.animated + state.offset.value, state.foothold.y);
  state.shift = {};
  // With no length, it is scanned again.
  state.profile.length = 0;
}

/// Starts, times and ends swings. A swing's progress never jumps, whatever the gait's clock does.
void keep_time(const Foot& foot) {
  const FootForecast& forecast = *foot.forecast;
  PlantedFoot& state = *foot.state;
  const double seconds = foot.frame->seconds;
  const bool is_led = forecast.phase == SwingPhase::kSwing && forecast.to_landing > 0;
  const bool is_new_swing =
      is_led && forecast.to_landing > 0.8 * forecast.swing && state.progress > 0.8;
  if (state.to_landing == 0 || is_new_swing) {
    if (!is_led || forecast.to_landing < kLeastSwing * forecast.swing) return;
    const double since = std::clamp(forecast.swing - forecast.to_landing, 0.0, seconds);
    const double ramp =
        ramp_for(forecast.swing, length(foot.frame->velocity), foot.shape->size).seconds;
    lift_off(foot, forecast.to_landing, since / (since + forecast.to_landing),
             ramp / forecast.swing);
    state.is_own_step = 0;
    return;
  }
  double left = state.to_landing - seconds;
  if (is_led) {
    left = forecast.to_landing;
    state.is_own_step = 0;
  } else if (state.is_own_step == 0) {
    const double most = forecast.phase == SwingPhase::kStance ? kLateLandingTime : kLastStepTime;
    // Gradually, since the pace of its progress is that of the foot.
    if (left > most) left = std::max(left * (1 - damped_fraction(seconds, most / 4)), most);
  }
  state.to_landing = std::max(left, 0.0);
  state.progress += (1 - state.progress) * seconds / (state.to_landing + seconds);
}

/// Where the animation will put the ball down, and how far ahead of that it should land.
struct Landing {
  Vec3d place;
  Vec3d lead;
  double twist = 0;
};

Landing landing_of(const Foot& foot, double ramp) {
  const FootFrame& frame = *foot.frame;
  const FootForecast& forecast = *foot.forecast;
  const double size = foot.shape->size;
  const double left = std::max(foot.state->to_landing - ramp / 2, 0.0);
  const Vec3d now = turned(foot.leg->ball - frame.root.position, -frame.root.heading);
  const double unknown = smoothstep(2 * (1 - foot.state->progress) - 2 * foot.state->ramp);
  if (forecast.phase != SwingPhase::kSwing) {
    const Vec3d place = foreseen(frame, now, left);
    const double half = frame.is_dragged
                            ? std::clamp(frame.drag - left, 0.0, own_step_time(foot) / 2)
                            : kOwnStepTime / 2;
    const double longest = (frame.is_dragged ? kDraggedReach : 2 * kLongestLead) * size;
    return {place, limited(foreseen(frame, now, left + half) - place, longest) * frame.grip,
            std::clamp(frame.yaw_rate * half, -kStandingTwist, kStandingTwist) * frame.grip};
  }
  if (!forecast.has_track) {
    // A foot lands about a third of a leg ahead of its hip.
    const Vec3d ahead = limited(frame.velocity / 3, size / 3);
    const Vec3d way = normalized(ahead);
    const Vec3d reach =
        ahead - way * dot(foot.leg->ball - foot.leg->hip, way) * (length(ahead) / (size / 3));
    return {foreseen(frame, now, left) + reach * unknown, {}};
  }
  // A blend of poses is not quite the blend of their feet, and the pose has the last word.
  const Vec3d error = (now - forecast.now) * (1 - unknown);
  const Vec3d place = foreseen(frame, forecast.arriving + error, left);
  const Vec3d slide = foreseen(frame, forecast.middle + error, forecast.to_middle) - place;
  return {place, limited(slide, kLongestLead * size) * frame.grip};
}

FootSpan span_of(const Foot& foot, Vec3d direction) {
  const PlantedLeg& shape = *foot.shape;
  const double facing = dot(normalized(cross(foot.leg->side, Vec3d{0, 1, 0})), direction);
  const double gap = kRiserGap * shape.size + shape.to_tip * (1 - facing * facing) / 2;
  return {std::max(facing * shape.to_heel, -facing * shape.to_tip) + gap,
          std::max(facing * shape.to_tip, -facing * shape.to_heel) + gap,
          std::max(facing * shape.to_ankle, 0.0) + gap / 2,
          std::max(-facing * shape.to_ankle, 0.0) + gap / 2};
}

/// Scans the ground as the foot lifts, and again only if its landing leaves what was scanned.
void look_ahead(const Foot& foot, Vec3d landing) {
  PlantedFoot& state = *foot.state;
  const double size = foot.shape->size;
  const double ahead = along(state.profile, landing);
  const Vec3d aside = level_part(landing - state.profile.origin) - state.profile.direction * ahead;
  // The line may slant across the edges, which then lie elsewhere beside it.
  const double widest = size / (state.profile.edge_count > 0 ? 12 : 3);
  if (ahead + size / 2 < state.profile.length && ahead > -size / 3 && length(aside) < widest)
    return;
  const Vec3d step = level_part(landing - state.start);
  Vec3d way = normalized(length(step) > size / 4 ? step : cross(foot.leg->side, Vec3d{0, 1, 0}));
  // Near rest a step may go any way, and a line that slants across the edges misjudges the room
  // for the sole. So it keeps to the line along which it last met them.
  const bool shuffles =
      state.is_own_step != 0 || length(foot.frame->velocity) < kShufflingSpeed * size;
  if (shuffles && state.profile.edge_count > 0)
    way = state.profile.direction * (dot(step, state.profile.direction) < 0 ? -1.0 : 1.0);
  // Through the landing: a line beside that may meet an edge elsewhere.
  const Vec3d origin = state.start + step - way * dot(step, way);
  state.profile = scan_ground(foot.frame->terrain, origin, way, length(step) + 1.5 * size);
}

void choose_foothold(const Foot& foot, Vec3d landing) {
  PlantedFoot& state = *foot.state;
  look_ahead(foot, landing);
  const GroundProfile& profile = state.profile;
  const double size = foot.shape->size;
  const double wanted = along(profile, landing);
  // It keeps to the tread that it has chosen, the more so the nearer it is, while it can reach it.
  const double kept = length(state.shift) < std::max(size / 5, 0.75 * state.tread)
                          ? dot(state.shift, profile.direction) * smoothstep(2 * state.progress)
                          : 0;
  const FootSpan span = span_of(foot, profile.direction);
  TreadFit fit = fit_to_tread(profile, span, wanted, wanted + kept);
  if (std::abs(fit.ball - wanted) > kLongestOffset * size)
    fit = fit_to_tread(profile, span, wanted, wanted);
  state.shift = profile.direction * (fit.ball - wanted);
  state.support = profile.direction * (fit.support - fit.ball);
  state.foothold = at_height(landing + state.shift, fit.height);
  state.tread = tread_depth(profile, wanted + size, size);
}

/// Leads the foot's floor to `height` at `place`, along the slope, and its sole to that slope.
void follow_ground(const Foot& foot, Vec3d moved, Vec3d place, const Surface& ground,
                   double horizon) {
  PlantedFoot& state = *foot.state;
  const double seconds = foot.frame->seconds;
  state.floor.value += dot(ground.slope, moved);
  ease(state.floor, ground.height - dot(ground.slope, place - ball_of(foot)), horizon, seconds);
  ease(state.slope, ground.slope, horizon, seconds);
}

Surface under_foothold(const Foot& foot) {
  const PlantedFoot& state = *foot.state;
  Surface ground =
      foot.frame->terrain.find(state.foothold + state.support).value_or(Surface{state.foothold.y});
  ground.height -= dot(ground.slope, state.support);
  return ground;
}

/// The fraction `lock` of the animation's movement is taken away, and the rest goes to `target`.
void hold(const Foot& foot, double lock, Vec3d target, double twist, double horizon) {
  PlantedFoot& state = *foot.state;
  const AnimatedLeg& leg = *foot.leg;
  const auto move = [&](auto& eased, auto goal, auto slip) {
    const auto before = eased.value;
    ease(eased, goal, horizon, foot.frame->seconds);
    eased.value = before + (eased.value - before) * (1 - lock) - slip * lock;
    if (lock == 1) eased.rate = {};
  };
  const Vec3d before = state.offset.value;
  move(state.offset, target, level_part(leg.ball - state.animated));
  const double room =
      kLongestOffset - std::min(length(before), length(before - state.shift)) / foot.shape->size;
  const double outward = std::max(length(state.offset.value) - length(before), 0.0);
  state.offset.value -=
      normalized(state.offset.value) * (outward * std::clamp(1 - room / kGivingWay, 0.0, 1.0));
  move(state.twist, twist, cross(state.side, leg.side).y);
  state.offset.value = limited(state.offset.value, kLongestOffset * foot.shape->size);
  state.twist.value = std::clamp(state.twist.value, -kMostTwist, kMostTwist);
}

double grip_on(const Foot& foot) {
  return foot.frame->grip * smoothstep(2 - lift_of(foot) / (kHighestHeld * foot.shape->size));
}

void swing(const Foot& foot, double progress_before) {
  PlantedFoot& state = *foot.state;
  const double size = foot.shape->size;
  const Vec3d before = state.animated + state.offset.value;
  const double swing_time = state.to_landing / std::max(1 - state.progress, 1e-6);
  const double ramp =
      foot.forecast->phase == SwingPhase::kSwing
          ? ramp_for(foot.forecast->swing, length(foot.frame->velocity), size).seconds
          : state.ramp * swing_time;
  // Between its two ends a ramp can follow the pace of the swing unseen.
  const double from_ends = std::min(state.progress, 1 - state.progress);
  if (from_ends > state.ramp) state.ramp = std::min({ramp / swing_time, from_ends, kOwnStepRamp});
  if (from_ends > state.lift_ramp) state.lift_ramp = std::min(lift_ramp_for(swing_time), from_ends);
  const double lock =
      grip_on(foot) * (1 - arch((progress_before + state.progress) / 2, state.ramp));

  const double horizon = state.to_landing + foot.frame->seconds;
  if (state.progress < 1 - state.ramp || state.profile.length == 0) {
    // An action gets its feet back at once; one that is dragged, those that it lifts high.
    const double patience =
        kReturnHorizon + (foot.frame->is_dragged ? grip_on(foot) : foot.frame->grip) * horizon;
    const Landing landing = landing_of(foot, ramp);
    choose_foothold(foot, landing.place + landing.lead);
    Vec3d way = landing.lead + state.shift - state.offset.value;
    double time = std::max(std::min(horizon - state.ramp * swing_time, patience), kShortestHorizon);
    if (state.profile.edge_count == 0 && !foot.frame->is_dragged) {
      const double excess =
          soft_positive(length(state.offset.value) / size - kUnhurriedOffset, 0.1);
      time = std::min(time, std::max(horizon / (1 + 5 * excess), kQuickestStep));
      // What a short swing cannot make up is left to the next, unless the foot must hit a tread.
      way = limited(way, (kFastestCatchUp * size + length(foot.frame->velocity) / 2) * time);
    }
    hold(foot, lock, state.offset.value + way, landing.twist, time);
  } else {
    const double grip = foot.frame->grip;
    hold(foot, lock, lerp(state.shift, state.offset.value, grip), state.twist.value * grip,
         horizon);
  }

  const Surface ground = under_foothold(foot);
  state.foothold.y = ground.height;
  const Vec3d step = level_part(state.foothold - state.start);
  const double climb = ground.height - state.start.y - dot(ground.slope, step);
  state.grade =
      limited(ground.slope + step * (climb / std::max(dot(step, step), size * size / 4)), 1.5);
  follow_ground(foot, ball_of(foot) - before, state.foothold, ground, horizon);
}

void stand(const Foot& foot, bool has_landed) {
  PlantedFoot& state = *foot.state;
  const double seconds = foot.frame->seconds;
  hold(foot, grip_on(foot), state.shift, 0, kReturnHorizon);
  const Vec3d moved = level_part(ball_of(foot) - state.foothold);
  state.foothold += moved;
  const Surface ground =
      foot.frame->terrain.find(state.foothold + state.support).value_or(Surface{foot.frame->floor});
  const double height = ground.height - dot(ground.slope, state.support);
  // It rides on ground that tilts, without the lag of easing.
  const double rise = height - state.foothold.y - (has_landed ? dot(ground.slope, moved) : 0);
  if (std::abs(rise) < kFastestGround * foot.shape->size * seconds) state.floor.value += rise;
  state.foothold.y = height;
  follow_ground(foot, {}, state.foothold, {height, ground.slope}, kReturnHorizon / 2);
}

void hang(const Foot& foot) {
  PlantedFoot& state = *foot.state;
  const FootFrame& frame = *foot.frame;
  state.to_landing = state.tread = 0;
  state.shift = state.support = state.grade = {};
  hold(foot, 0, {}, 0, kReturnHorizon);
  const Surface ground = frame.is_airborne
                             ? Surface{frame.floor}
                             : frame.terrain.probe(at_height(ball_of(foot), frame.floor));
  // A foot that is up goes along a slope, but does not reach down over a ledge.
  const double plane = frame.floor + dot(ground.slope, ball_of(foot) - frame.root.position);
  state.foothold = at_height(ball_of(foot), ground.height);
  follow_ground(foot, {}, state.foothold, {std::max(ground.height, plane), ground.slope},
                kReturnHorizon);
}

/// A foot that its pose lifts anyway is not raised onto a step on top of that, which would fold the
/// leg up to the hip.
double spared_lift(const Foot& foot) {
  const FootFrame& frame = *foot.frame;
  const double size = foot.shape->size;
  const double under_body = frame.body + dot(frame.lean, foot.leg->ball - frame.root.position);
  const double raised = soft_positive(foot.state->floor.value - under_body - size / 30, size / 10);
  const double spare = soft_positive(lift_of(foot) - 2 * clearance_of(size), size / 10) *
                       arch(foot.state->progress, kShortestLift);
  return spare > 0 ? raised * spare / std::sqrt(raised * raised + spare * spare) : 0;
}

/// How far the foot must rise for its sole to pass over the edges between its two footholds.
double raise_over_edges(const Foot& foot, const LegGoal& goal) {
  const PlantedFoot& state = *foot.state;
  if (state.profile.edge_count == 0) return 0;
  const double size = foot.shape->size;
  const double from = along(state.profile, state.start) - foot.shape->to_ankle;
  const double to = along(state.profile, state.foothold + state.support);
  const double gentle = std::max(1.1 * length(state.grade), 0.5);
  const double steep = 0.25 / kRiserGap;
  double early = 0;
  double late = 0;
  for (const Vec3d& to_point : foot.leg->to_sole) {
    const Vec3d point = goal.ball + rotate(goal.rotation, to_point);
    const double at = along(state.profile, point);
    early = std::max(early, height_to_clear(state.profile, from, to, at, gentle) +
                                1.5 * clearance_of(size) - point.y);
    late = std::max(late, height_to_clear(state.profile, from, to, at, steep) - point.y);
  }
  return std::max(arch(state.progress, kEdgeRamp) * soft_positive(early, clearance_of(size)), late);
}

}  // namespace

void begin_foot(const Foot& foot) {
  const FootFrame& frame = *foot.frame;
  const AnimatedLeg& leg = *foot.leg;
  PlantedFoot& state = *foot.state;
  Surface highest{frame.floor};
  state = {.animated = leg.ball, .side = leg.side, .contact = state.contact};
  for (std::size_t i = 0; i < leg.to_sole.size() && !frame.is_airborne; ++i) {
    const Vec3d support = level_part(leg.to_sole[(i + 1) % leg.to_sole.size()]);
    Surface ground = frame.terrain.probe(at_height(leg.ball + support, frame.floor));
    ground.height -= dot(ground.slope, support);
    if (i > 0 && ground.height < highest.height + clearance_of(foot.shape->size)) continue;
    highest = ground;
    state.support = support;
  }
  state.floor.value = highest.height;
  state.slope.value = state.grade = highest.slope;
  state.foothold = at_height(leg.ball, highest.height);
}

double strain_of(const Foot& foot) noexcept {
  const PlantedFoot& state = *foot.state;
  const FootFrame& frame = *foot.frame;
  const SwingPhase phase = foot.forecast->phase;
  if (state.to_landing > 0 || phase == SwingPhase::kFree || frame.grip < 0.5) return 0;
  const double strain = lag_of(foot) / foot.shape->size;
  const Vec3d slip = level_part(foot.leg->ball - state.animated) / frame.seconds;
  if (phase != SwingPhase::kStanding) {
    const Vec3d soon = state.offset.value - state.shift -
                       limited(slip * kStrainLead, kGivingWay * foot.shape->size);
    return std::max(strain, length(soon) / foot.shape->size) / kGaitStrain;
  }
  const bool rests = length(slip) < kRestingSpeed * foot.shape->size || frame.is_dragged;
  // It tries once to get down, since there may be no room for it.
  const bool may_climb_down = rests && state.is_own_step != kStepDown;
  return std::max({strain / (rests ? kRestingStrain : kStandingStrain),
                   std::abs(state.twist.value) / (rests ? kRestingTwist : kStandingTwist),
                   may_climb_down ? perch_of(foot) : 0});
}

bool must_leap(const Foot& foot) noexcept {
  return foot.frame->drag > 0 && lag_of(foot) > kDraggedReach * foot.shape->size;
}

void begin_own_step(const Foot& foot) noexcept {
  lift_off(foot, own_step_time(foot), 0, kOwnStepRamp);
  foot.state->is_own_step = perch_of(foot) > 1 ? kStepDown : 1;
}

void move_foot(const Foot& foot) {
  PlantedFoot& state = *foot.state;
  const bool was_swinging = state.to_landing > 0;
  const double progress = was_swinging ? state.progress : 0;
  if (foot.forecast->phase == SwingPhase::kFree) {
    hang(foot);
  } else {
    keep_time(foot);
    if (state.to_landing > 0) {
      swing(foot, std::min(progress, state.progress));
    } else {
      stand(foot, was_swinging);
    }
  }
  state.animated = foot.leg->ball;
  state.side = foot.leg->side;
}

LegGoal place_foot(const Foot& foot) {
  const FootFrame& frame = *foot.frame;
  const AnimatedLeg& leg = *foot.leg;
  PlantedFoot& state = *foot.state;
  const double size = foot.shape->size;
  const Vec3d normal = normalized(Vec3d{0, 1, 0} - state.slope.value);
  LegGoal goal{leg.hip, ball_of(foot),
               nlerp(Quatd{}, shortest_arc({0, 1, 0}, normal), frame.align) *
                   Quatd::from_axis_angle({0, 1, 0}, state.twist.value)};
  // A ball that is as far from a slope as it was from the floor is higher above it.
  goal.ball.y += leg.ball.y + foot.shape->ball_height * (1 / normal.y - 1);

  // A blend of rotations has a standing foot a little above the floor, or well below it.
  const double above = std::max(lift_of(foot), 0.0);
  const double hover = kNearFloor * size;
  const double lift = above * above * above / (above * above + hover * hover);
  goal.ball.y += frame.gait * (lift - lift_of(foot));
  // Kept over whatever the swing crosses, such as the crest of a slope.
  double margin = 0;
  if (state.to_landing > 0) {
    goal.freedom = arch(state.progress, state.ramp);
    const double clearance = clearance_of(size);
    const double lacking = soft_positive(2 * clearance - lift, 2 * clearance);
    goal.ball.y += frame.grip * arch(state.progress, state.lift_ramp) * lacking;
    margin = frame.gait * frame.grip * arch(state.progress, state.lift_ramp) * clearance / 2;
    goal.ball.y -= spared_lift(foot);
    goal.ball.y += raise_over_edges(foot, goal);
  }

  // What a pose has below its own floor is meant, unless it comes of a gait, a fall or a fade.
  double buried = 0;
  double sunk = 0;
  for (const Vec3d& to_point : leg.to_sole) {
    const Vec3d point = goal.ball + rotate(goal.rotation, to_point);
    const std::optional<Surface> ground = frame.terrain.find(point);
    const double depth =
        (ground ? ground->height : state.floor.value - (frame.is_airborne ? size : 0)) - point.y;
    sunk = std::max(sunk, depth);
    buried =
        std::max(buried, depth + margin - std::max(-leg.ball.y - to_point.y, 0.0) - 1e-3 * size);
  }
  state.floor.value += buried;
  const auto raise_to = [&](double depth) {
    return soft_positive(sunk - buried - depth, kSinkOnset * size);
  };
  goal.ball.y +=
      buried + std::max(frame.solidity * raise_to(0), raise_to(foot.forecast->meant_depth));
  return goal;
}

double depth_if_short(const Foot& foot, const LegGoal& goal, const SolvedLeg& solved) {
  const Vec3d ball = solved.ankle - rotate(solved.heel_raise * goal.rotation, foot.leg->to_ankle);
  if (length(level_part(ball - goal.ball)) < 1e-3 * foot.shape->size) return 0;
  double depth = 0;
  for (const Vec3d& to_point : foot.leg->to_sole) {
    const Vec3d point = ball + rotate(goal.rotation, to_point);
    depth = std::max(depth, foot.frame->terrain.probe(point).height - point.y -
                                std::max(-foot.leg->ball.y - to_point.y, 0.0));
  }
  return depth;
}

}  // namespace tarsus::detail
