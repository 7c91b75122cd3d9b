#include "legs/walk/motion.hpp"

// The body's trajectory: a commanded twist under limits of acceleration and stride, over a
// least-squares plane through the feet.

namespace tarsus::detail::walk {
namespace {

// Of any foot, relative to the body: far less than friction allows.
constexpr double kMostAcceleration = 0.15 * kGravity;

// How far past half a stride a planted foot may be carried.
constexpr double kStrideOverrun = 1.15;

void change_velocity(const WalkModel& model, const Pace& pace, double seconds, Motion& motion) {
  double fraction = motion.stepping ? 1 : 0;
  for (std::size_t i = 0; i < motion.steps.size(); ++i) {
    const FootState& step = motion.steps[i];
    if (step.swinging) continue;
    // While a step is overdue, there is no telling when any foot will lift.
    const double delay = motion.waited > 0 ? model.time_scale : 0;
    fraction = std::min(fraction, fraction_within_stride(model, pace, motion, i,
                                                         step.wait / motion.cadence + delay));
  }
  const Twist goal = fraction > 0 ? pace.velocity * fraction : Twist{};
  const Twist change = goal + motion.velocity * -1;
  const double size = change.fastest_of(model.stance().feet);
  const double most = kMostAcceleration * seconds;
  motion.velocity = size <= most ? goal : motion.velocity + change * (most / size);
}

}  // namespace

double fraction_within_stride(const WalkModel& model, const Pace& pace, const Motion& motion,
                              std::size_t leg, double seconds) noexcept {
  const Vec3d home = model.stance().feet[leg];
  const Vec3d offset = without_z(in_body_frame(motion.path, motion.steps[leg].position) - home);
  const Vec3d carried = pace.velocity.at(home) * seconds;
  const double squared = dot(carried, carried);
  if (squared < 1e-18) return 1;
  // A foot that is outside already may go anywhere but farther out.
  const double radius = kStrideOverrun * pace.half_stride;
  const double spare = std::max(radius * radius - dot(offset, offset), 0.0);
  const double toward = dot(offset, carried);
  return std::min((toward + std::sqrt(toward * toward + squared * spare)) / squared, 1.0);
}

Vec3d terrain_under(const WalkModel& model, const Motion& motion) noexcept {
  if (!model.ground && !motion.has_sensed) return {};
  const auto sole = [&](std::size_t leg) {
    const FootState& step = motion.steps[leg];
    return (step.swinging ? step.base : step.position) - kZUp * model.robot.legs()[leg].foot_radius;
  };
  Vec3d middle;
  for (std::size_t i = 0; i < motion.steps.size(); ++i) {
    middle += sole(i) / static_cast<double>(motion.steps.size());
  }
  // Least squares, leaning a little toward level so that two feet are enough.
  const double bias = 1e-4 * model.span * model.span;
  Vec3d by_x{bias, 0, 0};
  Vec3d by_y{0, bias, 0};
  for (std::size_t i = 0; i < motion.steps.size(); ++i) {
    const Vec3d offset = sole(i) - middle;
    by_x += offset * offset.x;
    by_y += offset * offset.y;
  }
  const Vec3d normal = cross(by_x, by_y);
  const Vec3d slopes = without_z(normal) / -normal.z;
  return slopes + kZUp * (middle.z + dot(slopes, motion.path.translation - middle));
}

Vec3d expected_ground(const WalkModel& model, const Motion& motion, std::size_t leg,
                      Vec3d point) noexcept {
  Vec3d ground = model.on_ground(leg, point);
  if (model.ground || !motion.has_sensed) return ground;
  const Vec3d plane = motion.terrain.value;
  ground.z += plane.z + dot(without_z(plane), point - motion.path.translation);
  return ground;
}

void move_origin(Vec3d origin, Motion& motion) noexcept {
  for (Vec3d* point : {&motion.path.translation, &motion.body.translation, &motion.centre_of_mass})
    *point -= origin;
  motion.terrain.value.z -= origin.z;
  for (FootState& step : motion.steps) {
    for (Vec3d* point : {&step.position, &step.base, &step.foothold, &step.lifted_at})
      *point -= origin;
    step.rose_from -= origin.z;
  }
}

Posture posture_goal(const WalkModel& model, const Pace& pace, const Motion& motion) noexcept {
  return pace.sit && motion.low ? Posture{{model.seat_height}} : pace.posture;
}

void advance_body(const WalkModel& model, const Pace& pace, double seconds,
                  Motion& motion) noexcept {
  change_velocity(model, pace, seconds, motion);
  const Transformd path = travelled(motion.path, motion.velocity, seconds);
  motion.terrain.value.z +=
      dot(without_z(motion.terrain.value), path.translation - motion.path.translation);
  motion.distance += length(motion.velocity.linear) * seconds;
  motion.path = path;

  if (pace.sit && !motion.stepping) motion.low = true;
  const Posture goal = posture_goal(model, pace, motion);
  const double frequency = 0.8 / model.time_scale;
  motion.attitude.approach(goal.attitude, frequency, seconds);
  motion.offset.approach(goal.offset, frequency, seconds);
  // It sits as the ground lies. Legs of two joints keep some of their reach to feel with.
  motion.levelling.approach(
      {motion.senses_tilt && !motion.low ? 1.0 : 0.0, model.skids && pace.feels ? 0.5 : 0.0},
      frequency, seconds);
  if (!pace.sit &&
      std::abs(motion.attitude.value.x - pace.posture.attitude.x) < 0.02 * model.span) {
    motion.low = false;
  }
  motion.terrain.approach(terrain_under(model, motion), 1.2 / model.time_scale, seconds);
}

Transformd body_on(const WalkModel& model, const Motion& motion, const Transformd& path) noexcept {
  const Vec3d slopes = without_z(motion.terrain.value);
  const Vec3d origin = transform_point(path, motion.sway.value);
  const double ground = motion.terrain.value.z + dot(slopes, origin - motion.path.translation);
  const Transformd posture = postured(model.robot, {motion.attitude.value, motion.offset.value});
  const Vec3d shift = rotate(path.rotation, without_z(posture.translation));
  const double steepest = model.steepest * (1 - motion.levelling.value.y);
  const double levelled =
      motion.levelling.value.x * std::min(steepest / std::max(length(slopes), 1e-9), 1.0);
  return {origin + kZUp * ground + (shift + kZUp * posture.translation.z),
          shortest_arc_from_z(normalized(kZUp - slopes * (1 - levelled))) * path.rotation *
              posture.rotation};
}

}  // namespace tarsus::detail::walk
