#include "legs/walk/motion.hpp"

// Footstep planning and swing trajectories. A foothold is Raibert's neutral point ("Legged Robots
// That Balance", 1986): half a stance's travel ahead of the foot's place in the stance. There is no
// velocity feedback term, since the walker is kinematic and senses nothing.

namespace tarsus::detail::walk {
namespace {

// After this fraction of a swing the foothold is fixed, so that the foot lands at rest.
constexpr double kCommitted = 0.6;

// A foot this near its place in the stance, as a fraction of a leg's span, need not step to stop.
constexpr double kNearHome = 0.02;

Vec3d home_on(const WalkModel& model, const Transformd& path, std::size_t leg) {
  return transform_point(path, without_z(model.stance().feet[leg]));
}

/// Where the foot should land: under its place in the stance half-way through its time down.
/// If the leg cannot reach the ground there, part of the way from the foothold that it had.
void choose_foothold(const WalkModel& model, const GaitPlan& plan, const Pace& pace,
                     const Motion& motion, std::size_t leg, FootState& step) {
  const double duty = plan.gait.duty;
  const Transformd at_landing =
      travelled(motion.path, motion.velocity, (1 - step.progress) * (1 - duty) / motion.cadence);
  const Vec3d ideal =
      home_on(model, travelled(at_landing, pace.velocity, duty * pace.period / 2), leg);
  const Transformd body = body_on(model, motion, at_landing);
  for (const double fraction : {1.0, 0.5, 0.25}) {
    const Vec3d foothold = model.on_ground(leg, lerp(step.foothold, ideal, fraction));
    LegValues values(model.robot.legs()[leg], model.stance().angles);
    if (!values.reach(in_body_frame(body, foothold))) continue;
    step.foothold = foothold;
    return;
  }
}

/// The apex that clears the ground on what is left of the way by half a step's height.
double apex_needed(const WalkModel& model, std::size_t leg, const FootState& step, double least) {
  double apex = least;
  if (!model.ground) return apex;
  for (const double p : {0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8}) {
    if (p <= step.progress) continue;
    const Vec3d base =
        lerp(step.base, step.foothold, (minimum_jerk(p) - step.covered) / (1 - step.covered));
    const double rise = model.on_ground(leg, base).z - base.z;
    if (std::isfinite(rise)) apex = std::max(apex, rise / swing_height(p) + model.step_height / 2);
  }
  return std::min(apex, std::max(model.step_height, 0.35 * model.span));
}

void begin_swing(const WalkModel& model, double progress, FootState& step) {
  step.swinging = true;
  step.retreating = false;
  step.progress = progress;
  step.covered = 0;
  step.base = step.position;
  step.apex = model.step_height;
}

void swing_from_where_it_is(const WalkModel& model, std::size_t index, Motion& motion) {
  const Leg& leg = model.robot.legs()[index];
  const Vec3d foot = leg.chain.tip(LegValues(leg, motion.angles).span()).translation;
  motion.steps[index].position = transform_point(motion.body, foot);
  begin_swing(model, 0, motion.steps[index]);
}

/// Once the robot has stopped, feet that are home sit their turns out.
bool wants_step(const WalkModel& model, const Pace& pace, const Motion& motion, std::size_t leg) {
  return pace.velocity != Twist{} || motion.velocity != Twist{} ||
         length(without_z(motion.steps[leg].position - home_on(model, motion.path, leg))) >
             kNearHome * model.span;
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
  for (std::size_t i = 0; i < motion.steps.size(); ++i) {
    FootState& step = motion.steps[i];
    if (motion.waited == 0) step.wait -= elapsed;
    if (!step.swinging) continue;
    if (step.progress < kCommitted && !step.retreating) {
      choose_foothold(model, plan, pace, motion, i, step);
      const double apex = apex_needed(model, i, step, pace.stride_share * model.step_height);
      const double most = model.span * elapsed / (1 - plan.gait.duty);
      step.apex = step.covered == 0 ? apex : std::clamp(apex, step.apex, step.apex + most);
    }
    step.progress += elapsed / (1 - plan.gait.duty);
    if (step.progress >= 1 - kSamePhase) {
      step.progress = 1;
      step.position = step.base = step.foothold;
      continue;
    }
    // By a fraction of what is left, so that a foothold that moves never makes the foot jump.
    const double covered = std::min(minimum_jerk(step.progress), 1 - 1e-12);
    step.base = lerp(step.base, step.foothold, (covered - step.covered) / (1 - step.covered));
    step.covered = covered;
    step.position = step.base + kZUp * (step.apex * swing_height(step.progress));
  }
}

void retreat(const WalkModel& model, std::size_t leg, Motion& motion) noexcept {
  FootState& step = motion.steps[leg];
  if (step.retreating) return;
  swing_from_where_it_is(model, leg, motion);
  step.foothold = step.lifted_at;
  step.apex = 0;
  step.retreating = step.again = true;
}

void land_feet(const WalkModel& model, Motion& motion) noexcept {
  for (std::size_t i = 0; i < motion.steps.size(); ++i) {
    FootState& step = motion.steps[i];
    if (!step.swinging || step.progress < 1) continue;
    step.swinging = false;
    step.again = !step.reached;
    if (step.reached) continue;
    // The leg fell short, so it steps again from where it is.
    swing_from_where_it_is(model, i, motion);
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
  // A foot that had to step again holds up the others.
  const auto is_late = [&](const FootState& step) {
    return step.swinging && (step.again || step.wait <= lifting);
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
    begin_swing(model, std::clamp(-due / (1 - plan.gait.duty), 0.0, 0.3), step);
  }
}

}  // namespace tarsus::detail::walk
