#include "legs/walk/motion.hpp"

// Blind walking by an IMU and contact switches. The walker keeps a belief of where the ground is:
// its planted feet. A tilt that it did not intend turns that belief about the body, so the legs
// turn the body back, which makes an integral controller. A contact ends a swing, in feet.cpp.

namespace tarsus::detail::walk {
namespace {

// Seconds, and two readings at least. A switch bounces, and may be wrong for a reading.
constexpr double kSureOfContact = 0.045;
constexpr double kSureOfAir = 0.07;

// Spans in a time scale.
constexpr double kPressSpeed = 0.05;

// Spans: how far down a foot feels for the ground, and what it leaves of its reach.
constexpr double kDeepestProbe = 0.3;
constexpr double kSpareReach = 0.02;

// Spans by which a corner of the body is higher than it should be.
constexpr double kPropRise = 0.02;

}  // namespace

void feel(const WalkModel& model, const WalkSensors& sensors, Vec3d error, double seconds,
          Motion& motion) noexcept {
  // A shin on an edge trips no switch, but pushes its corner of the body up, and so lifts another
  // foot. After a slip, the far corner is also up, but the feet are down.
  const bool lifts_another = std::ranges::any_of(
      motion.steps, [](const FootState& step) { return !step.swinging && step.felt < 0; });
  const bool is_alone = std::ranges::count(motion.steps, true, &FootState::swinging) == 1;
  const FootState* propping = nullptr;
  double most = kPropRise * model.span;
  for (const FootState& step : motion.steps) {
    const bool sinks = step.swinging ? step.feels && step.progress > feeling::kArrived
                                     : step.depth > kPropRise * model.span;
    const double rise = cross(error, step.position - motion.body.translation).z;
    if (!sinks || !lifts_another || rise <= most) continue;
    most = rise;
    propping = &step;
  }
  for (std::size_t i = 0; i < motion.steps.size(); ++i) {
    FootState& step = motion.steps[i];
    const bool is_switched = sensors.contacts && (*sensors.contacts)[i];
    const bool touches = is_switched || step.is_propped || &step == propping;
    const double reading = !sensors.contacts ? 0 : (touches ? seconds : -seconds);
    const bool repeats = step.felt * reading > 0;
    step.felt = repeats ? step.felt + reading : reading;
    step.is_sure = repeats && (step.felt >= kSureOfContact || step.felt <= -kSureOfAir);
    if (step.is_in_air()) step.has_opened = true;
    step.seems_propped = &step == propping && !is_switched;
    if (step.seems_propped && step.is_sure && (is_alone || !step.swinging)) step.is_propped = true;
  }
}

Vec3d tilt_error(const WalkModel& model, const Motion& motion, Tilt tilt) noexcept {
  const Quatd sensed = postured(model.robot, {{0, tilt.roll, tilt.pitch}}).rotation;
  return cross(rotate(motion.body.rotation * conjugate(sensed), kZUp), kZUp);
}

bool can_sink(const WalkModel& model, const Motion& motion, std::size_t leg) noexcept {
  const FootState& step = motion.steps[leg];
  const Vec3d lower = step.position - kZUp * (kSpareReach * model.span);
  return step.reached && step.depth < kDeepestProbe * model.span &&
         LegValues(model.robot.legs()[leg], motion.angles).reach(in_body_frame(motion.body, lower));
}

void heed_sensors(const WalkModel& model, Vec3d turn, double seconds, Motion& motion) noexcept {
  const Quatd rotation = normalized(Quatd::from_parts(turn / 2, 1));
  const Vec3d pivot = motion.body.translation;
  // On few feet it has been picked up, or is tipping.
  const bool stands =
      std::ranges::count_if(motion.steps, [](const FootState& step) { return step.felt > 0; }) >= 2;
  for (std::size_t i = 0; i < motion.steps.size(); ++i) {
    FootState& step = motion.steps[i];
    for (Vec3d* point : {&step.position, &step.base, &step.foothold, &step.lifted_at})
      *point = pivot + rotate(rotation, *point - pivot);
    if (step.swinging) continue;
    if (step.is_sure && step.felt > 0) step.depth = 0;
    if (!stands || !step.is_in_air() || !can_sink(model, motion, i)) continue;
    const double press = kPressSpeed * model.span * seconds / model.time_scale;
    step.position.z -= press;
    step.depth += press;
  }
}

}  // namespace tarsus::detail::walk
