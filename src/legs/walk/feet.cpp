#include "legs/walk/motion.hpp"

// Footstep planning and swing trajectories. A foothold is Raibert's neutral point ("Legged Robots
// That Balance", 1986): half a stance's travel ahead of the foot's place in the stance. There is no
// velocity feedback term, since the walker is kinematic and senses no velocity.

namespace tarsus::detail::walk {
namespace {

// After this fraction of a swing the foothold is fixed, so that the foot lands at rest.
constexpr double kCommitted = 0.6;
constexpr double kCommittedFeeling = 0.35;

constexpr double kNearlyThere = 1 - by_precision(1e-12, 1e-6);

// Spans of path. A foot may miss the ground once by bad luck, but not again so soon.
constexpr double kBrinksApart = 6;

// A foot this near its place in the stance, as a fraction of a leg's span, need not step to stop.
constexpr double kNearHome = 0.02;
// Levelling moves the feet that it believes in, so on rough ground it would never have done.
constexpr double kNearHomeFeeling = 0.1;

Vec3d home_on(const WalkModel& model, const Transformd& path, std::size_t leg) {
  return transform_point(path, without_z(model.stance().feet[leg]));
}

/// Where the foot should land: under its place in the stance half-way through its time down.
/// If the leg cannot reach the ground there, part of the way from the foothold that it had.
void choose_foothold(const WalkModel& model, const GaitPlan& plan, const Pace& pace,
                     const Motion& motion, std::size_t leg, FootState& step) {
  const double duty = plan.gait.duty;
  const double left = pace.swing ? (1 - step.progress) * *pace.swing
                                 : (1 - step.progress) * (1 - duty) / motion.cadence;
  const double down = pace.swing ? pace.period - *pace.swing : duty * pace.period;
  const Transformd at_landing = travelled(motion.path, motion.velocity, left);
  const Vec3d ideal = home_on(model, travelled(at_landing, pace.velocity, down / 2), leg);
  const Transformd body = body_on(model, motion, at_landing);
  for (const double fraction : {1.0, 0.5, 0.25}) {
    Vec3d foothold = expected_ground(model, motion, leg, lerp(step.foothold, ideal, fraction));
    // Where it has just stood tells more of the ground there than the other feet do.
    if (step.feels && !model.ground)
      foothold.z += step.lifted_at.z - expected_ground(model, motion, leg, step.lifted_at).z;
    LegValues values(model.robot.legs()[leg], model.stance().angles);
    if (!values.reach(in_body_frame(body, foothold), ground_normal(motion, body), kPlanTolerance))
      continue;
    step.foothold = foothold;
    return;
  }
}

/// The apex that clears the ground on what is left of the way by half a step's height.
double apex_needed(const WalkModel& model, std::size_t leg, const FootState& step, double apex) {
  const double step_height = model.blind.height;
  if (!model.ground) return apex;
  for (const double p : {0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8}) {
    if (p <= step.progress) continue;
    const Vec3d base =
        lerp(step.base, step.foothold, (minimum_jerk(p) - step.covered) / (1 - step.covered));
    const double rise = model.on_ground(leg, base).z - base.z;
    if (std::isfinite(rise)) apex = std::max(apex, rise / swing_height(p) + step_height / 2);
  }
  return std::min(apex, std::max(step_height, 0.35 * model.span));
}

void begin_swing(const WalkModel& model, double progress, bool feels, FootState& step) {
  step.swinging = true;
  step.feels = feels;
  step.is_propped = step.has_opened = false;
  step.depth = 0;
  step.rose_from = step.position.z;
  step.retreating = false;
  step.progress = progress;
  step.covered = 0;
  step.base = step.position;
  step.apex = model.blind.height;
}

void swing_from_where_it_is(const WalkModel& model, std::size_t index, bool feels, Motion& motion) {
  const Leg& leg = model.robot.legs()[index];
  const Vec3d foot = leg.chain.tip(LegValues(leg, motion.angles).span()).translation;
  motion.steps[index].position = transform_point(motion.body, foot);
  motion.steps[index].skid = {};
  begin_swing(model, 0, feels, motion.steps[index]);
}

bool touches_down(const FootState& step) {
  return step.felt > 0 && (step.has_opened ? step.progress > feeling::kSinks : step.progress >= 1);
}

/// `elapsed` is a fraction of the swing's time.
void advance_feeling(const WalkModel& model, const GaitPlan& plan, const Pace& pace, double elapsed,
                     std::size_t leg, Motion& motion) {
  FootState& step = motion.steps[leg];
  // Until the next readings tell whether that was the ground.
  if (touches_down(step)) return;
  if (step.progress < kCommittedFeeling) {
    choose_foothold(model, plan, pace, motion, leg, step);
    // It clears what is as high again as where it stood, unless that was well above the others.
    const double height = pace.stepping.height;
    const double plane = expected_ground(model, motion, leg, step.foothold).z;
    const double top =
        std::min(std::max(step.lifted_at.z, step.foothold.z) + height, plane + 1.5 * height);
    step.apex = std::max(top, step.lifted_at.z + height / 3) - step.foothold.z;
    step.apex = std::max(step.apex, height / 3);
  }
  step.depth += std::max(step.progress + elapsed - 1, 0.0) * feeling::kSinkRate * step.apex;
  step.progress = std::min(step.progress + elapsed, 1.0);
  const double covered = std::min(feeling::covered(step.progress), kNearlyThere);
  step.base = lerp(step.base, step.foothold, (covered - step.covered) / (1 - step.covered));
  step.covered = covered;
  const double low = step.progress < feeling::kSinks ? step.rose_from : step.foothold.z;
  const double height = feeling::height(step.progress);
  step.position = step.base;
  step.position.z = low + height * (step.foothold.z + step.apex - low) - step.depth;
}

/// There is no ground here. With the body going back, the next foothold is where the foot came
/// from.
void back_off(const WalkModel& model, const Pace& pace, std::size_t leg, Motion& motion) {
  FootState& step = motion.steps[leg];
  if (motion.brink == Twist{}) {
    motion.brink = pace.velocity;
    motion.tries_again = motion.distance > motion.last_brink + kBrinksApart * model.span;
    motion.last_brink = motion.distance;
    motion.backing = 1.5 * pace.period;
  }
  step.lifted_at = step.position + kZUp * step.depth;
  begin_swing(model, 0, true, step);
  step.again = true;
}

void land_feeling(const WalkModel& model, const Pace& pace, std::size_t leg, Motion& motion) {
  FootState& step = motion.steps[leg];
  if (touches_down(step) && !step.is_sure) return;
  if (!touches_down(step) && step.progress < 1) return;
  if (!touches_down(step) && pace.feels && can_sink(model, motion, leg)) return;
  if (!step.reached) {
    // The leg has fallen behind, so the ground is where the leg is.
    swing_from_where_it_is(model, leg, true, motion);
    step.progress = 1;
  }
  if (touches_down(step) || !pace.feels || pace.sit) {
    step.swinging = step.again = false;
    step.depth = 0;
    // With several feet up the body may have tipped for another reason, so it is pressed once more.
    if (step.seems_propped && !step.is_propped) step.felt = -pace.period;
    return;
  }
  back_off(model, pace, leg, motion);
}

/// Once the robot has stopped, feet that are home sit their turns out.
bool wants_step(const WalkModel& model, const Pace& pace, const Motion& motion, std::size_t leg) {
  return pace.velocity != Twist{} || motion.velocity != Twist{} ||
         length(without_z(motion.steps[leg].position - home_on(model, motion.path, leg))) >
             (pace.feels ? kNearHomeFeeling : kNearHome) * model.span;
}

/// The feet that are due cannot be spared, so others go first, and make room for them.
void skip_due_feet(Motion& motion) {
  for (FootState& step : motion.steps) step.wait += step.wait <= kSamePhase ? 1 : 0;
  motion.waited = 0;
  motion.regrouping = true;
}

/// Skips the turns of feet that need none, and ends the walk if that is all of them.
void skip_idle_feet(const WalkModel& model, const Pace& pace, Motion& motion) {
  if (pace.velocity != Twist{} || std::ranges::any_of(motion.steps, &FootState::swinging)) return;
  double first_needed = 2;
  double first = 2;
  for (std::size_t i = 0; i < motion.steps.size(); ++i) {
    first = std::min(first, motion.steps[i].wait);
    if (wants_step(model, pace, motion, i))
      first_needed = std::min(first_needed, motion.steps[i].wait);
  }
  motion.stepping = first_needed < 2;
  motion.regrouping = motion.regrouping && motion.stepping;
  if (!motion.stepping || first_needed <= first + kSamePhase) return;
  for (FootState& step : motion.steps) {
    step.wait += (step.wait < first_needed - kSamePhase ? 1 : 0) + first - first_needed;
  }
}

/// Rounding would let the legs' waits drift apart, cycle after cycle.
void keep_in_phase(const Gait& gait, Motion& motion) {
  for (std::size_t i = 1; i < motion.steps.size(); ++i) {
    const double lag = (gait.phases[i] - gait.phases[0]) * (motion.reversed ? -1 : 1);
    const double error = motion.steps[i].wait - motion.steps[0].wait - lag;
    motion.steps[i].wait -= error - std::round(error);
  }
}

}  // namespace

bool wants_reverse(const WalkModel& model, const GaitPlan& plan, const Pace& pace,
                   bool reversed) noexcept {
  if (plan.sway == 0 || plan.pause == 0) return false;
  const double ahead = dot(pace.velocity.linear, model.robot.forward());
  return std::abs(ahead) > pace.velocity.fastest_of(model.stance().feet) / 2 ? ahead < 0 : reversed;
}

void start_stepping(const WalkModel& model, const GaitPlan& plan, const Pace& pace,
                    Motion& motion) noexcept {
  const std::vector<double>& phases = plan.gait.phases;
  const auto wait_from = [&](double start, std::size_t leg) {
    const double wait = motion.reversed ? start - phases[leg] : phases[leg] - start;
    return (wait < -kSamePhase ? wait + 1 : wait) + (plan.sway > 0 ? plan.pause : 0);
  };
  double best_start = 0;
  double best_fraction = -1;
  for (const double start : phases) {
    double fraction = 1;
    for (std::size_t i = 0; i < phases.size(); ++i) {
      // Looking twice as far ahead tells starts apart even when none would slow the robot.
      const double seconds = 2 * wait_from(start, i) * pace.period;
      fraction = std::min(fraction, fraction_within_stride(model, pace, motion, i, seconds));
    }
    if (fraction <= best_fraction + 1e-6) continue;
    best_fraction = fraction;
    best_start = start;
  }
  for (std::size_t i = 0; i < phases.size(); ++i) motion.steps[i].wait = wait_from(best_start, i);
  motion.cadence = 1 / pace.period;
  motion.stepping = true;
  motion.waited = 0;
}

void advance_feet(const WalkModel& model, const GaitPlan& plan, const Pace& pace, double seconds,
                  Motion& motion) noexcept {
  if (!motion.stepping) return;
  motion.cadence += (1 / pace.period - motion.cadence) * (seconds / (seconds + model.time_scale));
  const double elapsed = motion.cadence * seconds;
  const double swung = pace.swing ? seconds / *pace.swing : elapsed / (1 - plan.gait.duty);
  for (std::size_t i = 0; i < motion.steps.size(); ++i) {
    FootState& step = motion.steps[i];
    if (motion.waited == 0) step.wait -= elapsed;
    if (!step.swinging) continue;
    if (step.feels) {
      advance_feeling(model, plan, pace, swung, i, motion);
      continue;
    }
    if (step.progress < kCommitted && !step.retreating) {
      choose_foothold(model, plan, pace, motion, i, step);
      const double apex = apex_needed(model, i, step, pace.stride_share * pace.stepping.height);
      const double most = model.span * swung;
      step.apex = step.covered == 0 ? apex : std::clamp(apex, step.apex, step.apex + most);
    }
    step.progress += swung;
    if (step.progress >= 1 - kSamePhase) {
      step.progress = 1;
      step.position = step.base = step.foothold;
      continue;
    }
    // By a fraction of what is left, so that a foothold that moves never makes the foot jump.
    const double covered = std::min(minimum_jerk(step.progress), kNearlyThere);
    step.base = lerp(step.base, step.foothold, (covered - step.covered) / (1 - step.covered));
    step.covered = covered;
    step.position = step.base + kZUp * (step.apex * swing_height(step.progress));
  }
}

void retreat(const WalkModel& model, std::size_t leg, Motion& motion) noexcept {
  FootState& step = motion.steps[leg];
  if (step.retreating) return;
  swing_from_where_it_is(model, leg, false, motion);
  step.foothold = step.lifted_at;
  step.apex = 0;
  step.retreating = step.again = true;
}

void land_feet(const WalkModel& model, const Pace& pace, Motion& motion) noexcept {
  for (std::size_t i = 0; i < motion.steps.size(); ++i) {
    FootState& step = motion.steps[i];
    // It has slid off what it stood on, or its sensor was wrong.
    if (!step.swinging && step.is_in_air() && motion.stepping && !pace.sit &&
        !can_sink(model, motion, i))
      back_off(model, pace, i, motion);
    if (step.swinging && step.feels) land_feeling(model, pace, i, motion);
    if (!step.swinging || step.feels || step.progress < 1) continue;
    step.swinging = false;
    step.again = !step.reached;
    if (step.reached) continue;
    // The leg fell short, so it steps again from where it is.
    swing_from_where_it_is(model, i, false, motion);
  }
}

void lift_feet(const WalkModel& model, const GaitPlan& plan, const Pace& pace, bool allowed,
               double seconds, Motion& motion, std::span<Vec3d> scratch) noexcept {
  if (motion.stepping) skip_idle_feet(model, pace, motion);
  if (!motion.stepping) return;
  const double due = std::ranges::min(motion.steps, {}, &FootState::wait).wait;
  if (due > kSamePhase) {
    motion.waited = 0;
    return;
  }

  const double lifting = due + kSamePhase;
  // A foot that had to step again holds up the others, as does one that has yet to find the ground.
  const auto is_late = [&](const FootState& step) {
    if (!step.swinging) return step.is_in_air() && step.wait > lifting && !pace.sit;
    return (step.again || step.wait <= lifting || step.depth > 0);
  };
  const bool ready = allowed && std::ranges::none_of(motion.steps, is_late);
  // After a while sway has done all that it can, and a thin margin is better than none.
  const double enough = plan.margin * (motion.waited > 4 * model.time_scale ? 0.25 : 0.6);
  if (!ready || (plan.is_static && margin_without(motion, lifting, scratch) < enough)) {
    for (FootState& step : motion.steps) step.wait -= due;
    motion.waited += seconds;
    if (ready && motion.waited > 6 * model.time_scale) skip_due_feet(motion);
    return;
  }
  motion.waited = 0;
  for (std::size_t i = 0; i < motion.steps.size(); ++i) {
    FootState& step = motion.steps[i];
    if (step.wait > lifting) continue;
    step.wait += 1;
    if (!wants_step(model, pace, motion, i)) continue;
    step.foothold = step.lifted_at = step.position;
    begin_swing(model, std::clamp(-due / (1 - plan.gait.duty), 0.0, 0.3), pace.feels, step);
  }
  keep_in_phase(plan.gait, motion);
}

}  // namespace tarsus::detail::walk
