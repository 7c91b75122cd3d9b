#include "legs/walk/motion.hpp"

namespace tarsus::detail::walk {
namespace {

// After this share of a swing the foothold is fixed, so that the foot lands at rest.
constexpr double kCommitted = 0.6;

// A foot this near its place in the stance, as a share of a leg's span, need not step to stop.
constexpr double kNearHome = 0.02;

Vec3d home_on(const Walking& walking, const Transformd& path, std::size_t leg) {
  return transform_point(path, without_z(walking.stance().feet[leg]));
}

/// Where the foot should land: under its place in the stance half-way through its time down.
/// If the leg cannot reach the ground there, part of the way from the foothold that it had.
void choose_foothold(const Walking& walking, const Rhythm& rhythm, const Pace& pace,
                     const Motion& motion, std::size_t leg, Step& step) {
  const double duty = rhythm.gait.duty;
  const Transformd at_landing =
      travelled(motion.path, motion.velocity, (1 - step.progress) * (1 - duty) / motion.cadence);
  const Vec3d ideal =
      home_on(walking, travelled(at_landing, pace.velocity, duty * pace.period / 2), leg);
  const Transformd body = body_on(walking, motion, at_landing);
  for (const double share : {1.0, 0.5, 0.25}) {
    const Vec3d foothold = walking.on_ground(leg, lerp(step.foothold, ideal, share));
    LegValues values(walking.robot.legs()[leg], walking.stance().angles);
    if (!values.reach(in_body_frame(body, foothold))) continue;
    step.foothold = foothold;
    return;
  }
}

/// The arch that clears the ground on what is left of the way by half a step's height.
double arch_needed(const Walking& walking, std::size_t leg, const Step& step) {
  double arch = walking.step_height;
  if (!walking.ground) return arch;
  for (const double p : {0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8}) {
    if (p <= step.progress) continue;
    const Vec3d base =
        lerp(step.base, step.foothold, (swing_way(p) - step.covered) / (1 - step.covered));
    const double rise = walking.on_ground(leg, base).z - base.z;
    if (std::isfinite(rise)) arch = std::max(arch, rise / swing_rise(p) + walking.step_height / 2);
  }
  return std::min(arch, std::max(walking.step_height, 0.35 * walking.span));
}

void begin_swing(const Walking& walking, double progress, Step& step) {
  step.swinging = true;
  step.progress = progress;
  step.covered = 0;
  step.base = step.position;
  step.arch = walking.step_height;
}

/// Once the robot has stopped, feet that are home sit their turns out.
bool wants_step(const Walking& walking, const Pace& pace, const Motion& motion, std::size_t leg) {
  return pace.velocity != Velocity{} || motion.velocity != Velocity{} ||
         length(without_z(motion.steps[leg].position - home_on(walking, motion.path, leg))) >
             kNearHome * walking.span;
}

/// The feet that are due cannot be spared, so others go first, and make room for them.
void pass_turn(Motion& motion) {
  for (Step& step : motion.steps) step.wait += step.wait <= kSamePhase ? 1 : 0;
  motion.waited = 0;
  motion.regrouping = true;
}

/// Skips the turns of feet that need none, and ends the walk if that is all of them.
void skip_idle_turns(const Walking& walking, const Pace& pace, Motion& motion) {
  if (pace.velocity != Velocity{} || std::ranges::any_of(motion.steps, &Step::swinging)) return;
  double first_needed = 2;
  double first = 2;
  for (std::size_t i = 0; i < motion.steps.size(); ++i) {
    first = std::min(first, motion.steps[i].wait);
    if (wants_step(walking, pace, motion, i))
      first_needed = std::min(first_needed, motion.steps[i].wait);
  }
  motion.stepping = first_needed < 2;
  motion.regrouping = motion.regrouping && motion.stepping;
  if (!motion.stepping || first_needed <= first + kSamePhase) return;
  for (Step& step : motion.steps) {
    step.wait += (step.wait < first_needed - kSamePhase ? 1 : 0) + first - first_needed;
  }
}

}  // namespace

bool wants_reverse(const Walking& walking, const Rhythm& rhythm, const Pace& pace,
                   bool reversed) noexcept {
  if (rhythm.sway == 0 || rhythm.pause == 0) return false;
  const double ahead = dot(pace.velocity.linear, walking.robot.forward());
  return std::abs(ahead) > pace.velocity.fastest_of(walking.stance().feet) / 2 ? ahead < 0
                                                                               : reversed;
}

void start_stepping(const Walking& walking, const Rhythm& rhythm, const Pace& pace,
                    Motion& motion) noexcept {
  const std::vector<double>& phases = rhythm.gait.phases;
  const auto wait_from = [&](double start, std::size_t leg) {
    const double wait = motion.reversed ? start - phases[leg] : phases[leg] - start;
    return (wait < -kSamePhase ? wait + 1 : wait) + (rhythm.sway > 0 ? rhythm.pause : 0);
  };
  double best_start = 0;
  double best_share = -1;
  for (const double start : phases) {
    double share = 1;
    for (std::size_t i = 0; i < phases.size(); ++i) {
      // Looking twice as far ahead tells starts apart even when none would slow the robot.
      const double seconds = 2 * wait_from(start, i) * pace.period;
      share = std::min(share, share_within_stride(walking, pace, motion, i, seconds));
    }
    if (share <= best_share + 1e-6) continue;
    best_share = share;
    best_start = start;
  }
  for (std::size_t i = 0; i < phases.size(); ++i) motion.steps[i].wait = wait_from(best_start, i);
  motion.cadence = 1 / pace.period;
  motion.stepping = true;
  motion.waited = 0;
}

void advance_feet(const Walking& walking, const Rhythm& rhythm, const Pace& pace, double seconds,
                  Motion& motion) noexcept {
  if (!motion.stepping) return;
  motion.cadence += (1 / pace.period - motion.cadence) * (seconds / (seconds + walking.beat));
  const double elapsed = motion.cadence * seconds;
  for (std::size_t i = 0; i < motion.steps.size(); ++i) {
    Step& step = motion.steps[i];
    if (motion.waited == 0) step.wait -= elapsed;
    if (!step.swinging) continue;
    if (step.progress < kCommitted) {
      choose_foothold(walking, rhythm, pace, motion, i, step);
      const double arch = arch_needed(walking, i, step);
      const double most = walking.span * elapsed / (1 - rhythm.gait.duty);
      step.arch = step.covered == 0 ? arch : std::clamp(arch, step.arch, step.arch + most);
    }
    step.progress += elapsed / (1 - rhythm.gait.duty);
    if (step.progress >= 1 - kSamePhase) {
      step.progress = 1;
      step.position = step.base = step.foothold;
      continue;
    }
    // By a share of what is left, so that a foothold that moves never makes the foot jump.
    const double covered = std::min(swing_way(step.progress), 1 - 1e-12);
    step.base = lerp(step.base, step.foothold, (covered - step.covered) / (1 - step.covered));
    step.covered = covered;
    step.position = step.base + kZUp * (step.arch * swing_rise(step.progress));
  }
}

void land_feet(const Walking& walking, Motion& motion) noexcept {
  for (std::size_t i = 0; i < motion.steps.size(); ++i) {
    Step& step = motion.steps[i];
    if (!step.swinging || step.progress < 1) continue;
    step.swinging = false;
    step.again = !step.reached;
    if (step.reached) continue;
    // The leg fell short, so it steps again from where it is.
    const Leg& leg = walking.robot.legs()[i];
    const Vec3d foot = leg.chain.tip(LegValues(leg, motion.angles).span()).translation;
    step.position = transform_point(motion.body, foot);
    begin_swing(walking, 0, step);
  }
}

void lift_feet(const Walking& walking, const Rhythm& rhythm, const Pace& pace, bool allowed,
               double seconds, Motion& motion, std::span<Vec3d> scratch) noexcept {
  if (motion.stepping) skip_idle_turns(walking, pace, motion);
  if (!motion.stepping) return;
  const double due = std::ranges::min(motion.steps, {}, &Step::wait).wait;
  if (due > kSamePhase) {
    motion.waited = 0;
    return;
  }

  const double lifting = due + kSamePhase;
  // A foot that had to step again holds up the others.
  const auto is_late = [&](const Step& step) {
    return step.swinging && (step.again || step.wait <= lifting);
  };
  const bool ready = allowed && std::ranges::none_of(motion.steps, is_late);
  // After a while sway has done all that it can, and a thin margin is better than none.
  const double enough = rhythm.margin * (motion.waited > 4 * walking.beat ? 0.25 : 0.6);
  if (!ready || (rhythm.is_static && margin_without(motion, lifting, scratch) < enough)) {
    for (Step& step : motion.steps) step.wait -= due;
    motion.waited += seconds;
    if (ready && motion.waited > 6 * walking.beat) pass_turn(motion);
    return;
  }
  motion.waited = 0;
  for (std::size_t i = 0; i < motion.steps.size(); ++i) {
    Step& step = motion.steps[i];
    if (step.wait > lifting) continue;
    step.wait += 1;
    if (!wants_step(walking, pace, motion, i)) continue;
    step.foothold = step.position;
    begin_swing(walking, std::clamp(-due / (1 - rhythm.gait.duty), 0.0, 0.3), step);
  }
}

}  // namespace tarsus::detail::walk
