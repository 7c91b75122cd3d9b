#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <optional>
#include <vector>

#include "legs/geometry.hpp"
#include "tarsus/core/function_ref.hpp"
#include "tarsus/legs/walker.hpp"

// What the parts of the walker share. The "path" is where the body would be without sway or tilt.

namespace tarsus::detail::walk {

inline constexpr double kGravity = 9.81;

/// Spans: no foot is given more room than this.
inline constexpr double kMostRoom = 0.6;

// On two feet a quadruped begins to fall, and its swinging feet drag. In MuJoCo it keeps to its way
// with this duty factor. One that is slender, or on planar legs, needs longer to stop rocking.
inline constexpr double kLeastTrotDuty = 0.65;
inline constexpr double kLeastSlenderTrotDuty = 0.75;
inline constexpr double kLeastPlanarTrotDuty = 0.8;

/// How high a foot lifts, and how far it can then go from its place in the stance, in any level
/// direction.
struct Stepping {
  double height = 0;
  double room = 0;
  /// Of the usual stride: less in a posture that brings links together.
  double stride_share = 1;
};

/// Where the body is over the path.
struct Posture {
  /// Height, roll and pitch.
  Vec3d attitude;
  /// Ahead, to the left, and yaw.
  Vec3d offset;

  friend bool operator==(const Posture& a, const Posture& b) = default;
};

/// The robot and its terrain: all that no tick changes.
struct WalkModel {
  Robot robot;
  std::function<double(double, double)> ground;
  /// The legs' mean span, and the time that it takes to fall half of it: the robot's own scales.
  double span = 0;
  double time_scale = 0;
  /// Likewise for the height of the centre of mass: the time scale of tipping about two feet.
  double tipping_time = 0;
  /// Whether, on legs that do not skid, the centre of mass is higher than a foot is far from the
  /// diagonal that it tips about.
  bool is_slender = false;
  /// Whether the step's height was given, so that no posture may lower it to gain reach.
  bool is_lift_given = false;
  /// Without contact sensors, and with them.
  Stepping blind;
  Stepping feeling;
  /// The slope on which the body can stay level.
  double steepest = 0;
  /// Half a stride that keeps neighbouring feet apart and looks natural.
  double widest_half_stride = 0;
  /// The links that would collide in a wider one, if that is what sets it.
  std::optional<Collision> stride_limit;
  /// Likewise for the height of a step.
  std::optional<Collision> lift_limit;
  double seat_height = 0;
  std::vector<Vec3d> hips;
  Vec3d centre_of_mass;
  /// Whether any leg has only two joints. The body can then sway only along this axis, if it is not
  /// zero.
  bool skids = false;
  Vec3d sway_axis;

  [[nodiscard]] bool is_planar() const noexcept { return sway_axis != Vec3d{}; }
  [[nodiscard]] double trot_duty(const Gait& gait) const noexcept {
    if (is_planar()) return std::max(gait.duty, kLeastPlanarTrotDuty);
    return std::max(gait.duty, is_slender ? kLeastSlenderTrotDuty : kLeastTrotDuty);
  }
  [[nodiscard]] Vec3d possible_sway(Vec3d sway) const noexcept {
    return skids ? sway_axis * dot(sway_axis, sway) : sway;
  }

  [[nodiscard]] const Stance& stance() const noexcept { return *robot.stance(); }
  [[nodiscard]] std::size_t leg_count() const noexcept { return hips.size(); }

  [[nodiscard]] Vec3d standing_foot(std::size_t leg) const noexcept {
    return stance().feet[leg] + kZUp * stance().height;
  }

  /// Where the leg's foot is when it stands at `point`, seen from above.
  [[nodiscard]] Vec3d on_ground(std::size_t leg, Vec3d point) const noexcept {
    return {point.x, point.y,
            (ground ? ground(point.x, point.y) : 0) + robot.legs()[leg].foot_radius};
  }
};

/// Finds collisions for the walker, which keeps a little clearance so that rounding to a servo's
/// steps makes none.
struct Clearance {
  Clearance(const Robot& robot, double span);

  /// With the body in a posture, and each foot so far from its place in the stance. A foot that
  /// cannot get there goes as near as it can.
  [[nodiscard]] std::optional<Collision> find(
      const WalkModel& model, const Posture& posture,
      FunctionRef<Vec3d(std::size_t leg)> offset = {}) noexcept;

  /// With all the feet together, round the circles of has_room().
  [[nodiscard]] std::optional<Collision> find_in_room(const WalkModel& model,
                                                      const Posture& posture, double radius,
                                                      double lift) noexcept;

  CollisionChecker checker;
  std::vector<double> angles;
};

/// What comes of a planned velocity when feet skid. All is in terms of the speeds ahead and to the
/// left, and the yaw rate.
struct Yield {
  /// The mean velocity for a unit of each.
  std::array<Vec3d, 3> of;
  /// Whether enough comes of each to be of use.
  std::array<bool, 3> can{true, true, true};
};

/// A gait, and what it asks of this robot.
struct GaitPlan {
  Gait gait;
  bool is_static = false;
  /// The margin that sway aims for, and the sway that this takes from the stance.
  double margin = 0;
  double sway = 0;
  /// The shortest fraction of a cycle for which all feet are down between steps; 0 if they never
  /// are.
  double pause = 0;
  /// The least margin that the stance has with that sway.
  double leeway = 0;
  Yield yield;
};

/// A planar velocity, in the path's frame.
struct Twist {
  Vec3d linear;
  double yaw_rate = 0;

  friend bool operator==(Twist a, Twist b) = default;
  friend Twist operator+(Twist a, Twist b) {
    return {a.linear + b.linear, a.yaw_rate + b.yaw_rate};
  }
  friend Twist operator*(Twist a, double s) { return {a.linear * s, a.yaw_rate * s}; }
  [[nodiscard]] Vec3d at(Vec3d point) const { return linear + cross(kZUp, point) * yaw_rate; }

  [[nodiscard]] double fastest_of(std::span<const Vec3d> points) const {
    double fastest = 0;
    for (const Vec3d point : points) fastest = std::max(fastest, length(at(point)));
    return fastest;
  }
};

/// `path` after moving along an arc for `seconds`.
[[nodiscard]] inline Transformd travelled(const Transformd& path, Twist velocity,
                                          double seconds) noexcept {
  if (velocity == Twist{}) return path;
  const double half = velocity.yaw_rate * seconds / 2;
  const Quatd half_yaw = Quatd::from_axis_angle(kZUp, half);
  const Quatd midway = path.rotation * half_yaw;
  const double chord = std::abs(half) > 1e-6 ? seconds * sin(half) / half : seconds;
  return {path.translation + rotate(midway, velocity.linear * chord),
          normalized(midway * half_yaw)};
}

/// Three numbers that follow a goal as a critically damped spring does, and then stop on it.
struct Spring {
  Vec3d value;
  Vec3d rate;

  void approach(Vec3d goal, double frequency, double seconds,
                double most_acceleration = std::numeric_limits<double>::infinity()) noexcept {
    if (length(goal - value) < by_precision(1e-7, 2e-6) &&
        length(rate) < by_precision(1e-6, 2e-5)) {
      *this = {goal};
      return;
    }
    // Implicit, so stable at any step.
    const double step = frequency * seconds;
    const Vec3d change =
        (rate + (goal - value) * (frequency * step)) / ((1 + step) * (1 + step)) - rate;
    const double most = most_acceleration * seconds;
    rate += length(change) > most ? change * (most / length(change)) : change;
    value += rate * seconds;
  }
};

/// A command, cut down to what the robot can do.
struct Pace {
  Twist velocity;
  /// Seconds for a cycle of the gait.
  double period = 1;
  /// Seconds for a swing of a trot, which is quick however slow the cycle is.
  std::optional<double> swing;
  double half_stride = 0;
  double speed_share = 1;
  std::optional<std::size_t> slowest_joint;
  Posture posture;
  double posture_share = 1;
  /// Whether feet feel for the ground.
  bool feels = false;
  /// In that posture.
  Stepping stepping;
  /// The links that would collide in more of the commanded posture, if that is what limits it.
  std::optional<Collision> posture_limit;
  /// Of the usual stride and step height: less once steps have nearly collided.
  double stride_share = 1;
  bool sit = false;
};

struct FootState {
  /// In the world.
  Vec3d position;
  /// From there to where a leg of two joints really has its foot.
  Vec3d skid;
  bool swinging = false;
  /// The fraction of a cycle until the foot next lifts.
  double wait = 0;
  /// Whether the leg's angles do put the foot at `position`.
  bool reached = true;
  /// Whether this swing makes up for one that fell short.
  bool again = false;
  /// Whether it was about to collide, and is going back to where it lifted.
  bool retreating = false;
  Vec3d lifted_at;
  /// Whether this swing ends on contact, and how far the foot has gone on below its foothold, or
  /// below where it last touched.
  bool feels = false;
  double depth = 0;
  /// Seconds for which its sensor has said the same: positive in contact, and negative out of it.
  double felt = 0;
  /// Whether that is long enough not to be noise.
  bool is_sure = false;
  /// Whether the leg bears weight by some other part: by this reading, and until it next lifts.
  bool seems_propped = false;
  bool is_propped = false;
  /// Whether its switch has opened in this swing, as one that is stuck does not.
  bool has_opened = false;

  // Of a swing: the fractions of its time and of its way that are past, the point under the foot on
  // the line to the foothold, and its apex over that line.
  double progress = 0;
  double covered = 0;
  Vec3d base;
  Vec3d foothold;
  double apex = 0;
  /// The height at which it began.
  double rose_from = 0;

  [[nodiscard]] Vec3d actual() const noexcept { return position + skid; }
  [[nodiscard]] bool is_in_air() const noexcept { return is_sure && felt < 0; }
  [[nodiscard]] bool bears_weight() const noexcept {
    return !swinging || (progress >= 1 && reached && !feels);
  }
};

/// All that a tick changes. A tick is tried on a copy, which is kept if nothing is amiss.
struct Motion {
  Transformd path;
  Twist velocity;
  double distance = 0;
  Spring attitude;
  Spring offset;
  /// In x: from 0, at which the body follows the terrain, to 1, at which it is level. In y: the
  /// fraction of the steepest slope that it does not level out.
  Spring levelling;
  /// The ground's slopes along the world's x and y, and its height under the path.
  Spring terrain;
  /// In the path's frame.
  Spring sway;
  /// Cycles a second.
  double cadence = 1;
  bool stepping = false;
  /// Whether the gait runs in reverse.
  bool reversed = false;
  /// Seconds for which a foot has been due to lift, and has not been safe to.
  double waited = 0;
  /// Set when a foot could not be lifted at all: the robot stops, and steps its feet home first.
  bool regrouping = false;
  /// From the start of sitting down to the end of standing up.
  bool low = false;
  /// Whether the tilt is sensed now, and whether anything ever was.
  bool senses_tilt = false;
  bool has_sensed = false;
  /// The velocity at which a foot found no ground, and the seconds that are left of backing off.
  Twist brink;
  double backing = 0;
  /// Whether it will then try again, and the distance at which it last backed off.
  bool tries_again = false;
  double last_brink = -std::numeric_limits<double>::infinity();
  std::vector<FootState> steps;

  // These follow from the above.
  Transformd body;
  std::vector<double> angles;
  Vec3d centre_of_mass;
  double margin = 0;
};

/// Minimum-jerk progress from 0 to 1 (Flash and Hogan, 1985).
[[nodiscard]] constexpr double minimum_jerk(double p) noexcept {
  return p * p * p * (10 + p * (6 * p - 15));
}

/// A swing's height as a fraction of its apex. It grows sooner than the progress does, so that a
/// foot leaves straight up.
[[nodiscard]] constexpr double swing_height(double p) noexcept {
  return 16 * p * p * (1 - p) * (1 - p);
}

/// A swing that feels for the ground goes up, across and then straight down, at a steady speed in
/// the end. These are fractions of its time.
namespace feeling {

inline constexpr double kRisen = 0.3;
inline constexpr double kSetsOut = 0.2;
inline constexpr double kSinks = 0.45;
inline constexpr double kArrived = 0.6;
/// Of the way down, in which it gathers speed.
inline constexpr double kEase = 0.3;
/// The last speed, in apexes for each swing's time.
inline constexpr double kSinkRate = 1 / ((1 - kSinks) * (1 - kEase / 2));

[[nodiscard]] constexpr double covered(double p) noexcept {
  return minimum_jerk(std::clamp((p - kSetsOut) / (kArrived - kSetsOut), 0.0, 1.0));
}

[[nodiscard]] constexpr double height(double p) noexcept {
  if (p < kSinks) return minimum_jerk(std::min(p / kRisen, 1.0));
  const double down = (p - kSinks) / (1 - kSinks);
  return 1 - (down < kEase ? down * down / (2 * kEase) : down - kEase / 2) / (1 - kEase / 2);
}

}  // namespace feeling

/// The body in the path's frame on level ground.
[[nodiscard]] inline Transformd postured(const Robot& robot, const Posture& posture) noexcept {
  const auto& [attitude, offset] = posture;
  const Vec3d left = cross(kZUp, robot.forward());
  const Quatd tilt = Quatd::from_axis_angle(left, attitude.z) *
                     Quatd::from_axis_angle(robot.forward(), attitude.y);
  if (offset == Vec3d{}) return {kZUp * attitude.x, tilt};
  return {kZUp * attitude.x + robot.forward() * offset.x + left * offset.y,
          Quatd::from_axis_angle(kZUp, offset.z) * tilt};
}

[[nodiscard]] inline Vec3d in_body_frame(const Transformd& body, Vec3d point) noexcept {
  return rotate(conjugate(body.rotation), point - body.translation);
}

// What a robot can do: how far its feet reach, and how fast its joints can take them there.

[[nodiscard]] Result<WalkModel> make_walk_model(const Robot& robot, WalkerOptions options);

/// Lowers the step, narrows the stride and raises the seat until no links collide. Fails if they do
/// in the stance.
[[nodiscard]] Result<void> keep_clear(WalkModel& model, Clearance& clearance);

[[nodiscard]] bool hips_clear_ground(const WalkModel& model, const Posture& posture) noexcept;

/// Sets the rest of `pace`, for the posture that it has.
void plan_speed(const WalkModel& model, const GaitPlan& plan, const WalkCommand& command,
                Pace& pace) noexcept;

// Keeping the centre of mass over the planted feet. `scratch` has room for a point for each leg.

/// Requires a valid gait. Does not allocate if `plan` has held one with as long a name.
void plan_gait(const WalkModel& model, const Gait& gait, GaitPlan& plan);

/// Of the feet that bear weight, leaving out those whose wait is `lifting` or less.
[[nodiscard]] double margin_without(const Motion& motion, double lifting,
                                    std::span<Vec3d> scratch) noexcept;

/// The least sway, in the path's frame, that keeps the margin through this step or the next.
[[nodiscard]] Vec3d sway_goal(const WalkModel& model, const GaitPlan& plan, const Motion& motion,
                              std::span<Vec3d> scratch) noexcept;

/// Waits and phases this close are the same. Single precision loses less than this in a cycle.
inline constexpr double kSamePhase = 1e-4;

// How the body moves from one tick to the next.

/// The largest fraction of `velocity`, up to 1, that leaves a planted foot within its stride until
/// it lifts, `seconds` from now.
[[nodiscard]] double fraction_within_stride(const WalkModel& model, const Pace& pace,
                                            const Motion& motion, std::size_t leg,
                                            double seconds) noexcept;

/// The plane through the feet, as Motion::terrain holds it.
[[nodiscard]] Vec3d terrain_under(const WalkModel& model, const Motion& motion) noexcept;

/// Where a foot would stand at `point`: by the height map or, without one, on that plane.
[[nodiscard]] Vec3d expected_ground(const WalkModel& model, const Motion& motion, std::size_t leg,
                                    Vec3d point) noexcept;

/// Square to the ground, in the body's frame: how a sole should stand.
[[nodiscard]] inline Vec3d ground_normal(const Motion& motion, const Transformd& body) noexcept {
  return rotate(conjugate(body.rotation), normalized(kZUp - without_z(motion.terrain.value)));
}

/// Moves the world's origin to `origin`, for all that is in `motion`.
void move_origin(Vec3d origin, Motion& motion) noexcept;

/// The posture that the body is making for.
[[nodiscard]] Posture posture_goal(const WalkModel& model, const Pace& pace,
                                   const Motion& motion) noexcept;

/// Moves the path, the posture and the terrain on.
void advance_body(const WalkModel& model, const Pace& pace, double seconds,
                  Motion& motion) noexcept;

/// World from body.
[[nodiscard]] Transformd body_on(const WalkModel& model, const Motion& motion,
                                 const Transformd& path) noexcept;

// When feet step, and where to.

/// A creep is stable for its order of steps, so going backward it needs the reverse order.
[[nodiscard]] bool wants_reverse(const WalkModel& model, const GaitPlan& plan, const Pace& pace,
                                 bool reversed) noexcept;

/// Starts the gait at the point of its cycle that holds the body back least.
/// Requires that all feet are down.
void start_stepping(const WalkModel& model, const GaitPlan& plan, const Pace& pace,
                    Motion& motion) noexcept;

/// Moves the feet that are in the air, and the clock of those that wait.
void advance_feet(const WalkModel& model, const GaitPlan& plan, const Pace& pace, double seconds,
                  Motion& motion) noexcept;

/// Sends a foot that is in the air back to where it lifted.
void retreat(const WalkModel& model, std::size_t leg, Motion& motion) noexcept;

/// Plants the feet whose swing is over.
void land_feet(const WalkModel& model, const Pace& pace, Motion& motion) noexcept;

/// Lifts the feet that are due, if `allowed` and if that is safe. Otherwise the gait waits.
void lift_feet(const WalkModel& model, const GaitPlan& plan, const Pace& pace, bool allowed,
               double seconds, Motion& motion, std::span<Vec3d> scratch) noexcept;

// Legs of two joints, whose feet skid.

/// Sets `skids` and `sway_axis`.
void find_freedoms(WalkModel& model);

[[nodiscard]] Yield yield_of(const WalkModel& model, const GaitPlan& plan);

/// Fails on a gait in which such legs would tip the robot, or skid unpredictably.
[[nodiscard]] Result<void> check_gait(const WalkModel& model, const GaitPlan& plan);

[[nodiscard]] Result<void> check_speeds(const GaitPlan& plan, const WalkCommand& command);

/// Without the speeds that the legs cannot give.
[[nodiscard]] Twist possible_part(const WalkModel& model, const Yield& yield,
                                  Twist wanted) noexcept;

/// The velocity to plan for, so that the robot goes at `wanted`.
[[nodiscard]] Twist planned_for(const WalkModel& model, const Yield& yield, Twist wanted) noexcept;

/// Whether the command turns the robot by an angle that cannot be predicted.
[[nodiscard]] bool loses_heading(const WalkModel& model, const Yield& yield,
                                 const WalkCommand& command) noexcept;

/// The most that any foot moves across the ground for each metre that it sinks from `height`.
[[nodiscard]] double landing_slant(const WalkModel& model, double height) noexcept;

/// Whether the posture's shift or yaw would drag a foot over the ground.
[[nodiscard]] bool drags_feet(const WalkModel& model, const Posture& posture) noexcept;

/// Moves all of `motion` to where the planted feet have really taken it since `before`.
void skid(const WalkModel& model, const Yield& yield, const Motion& before,
          Motion& motion) noexcept;

// What the sensors change.

/// Once in a tick: keeps count of how long each contact has lasted. `error` is of the tilt.
void feel(const WalkModel& model, const WalkSensors& sensors, Vec3d error, double seconds,
          Motion& motion) noexcept;

/// The rotation vector, in the world, from the body's tilt as it is meant to that as it is sensed.
[[nodiscard]] Vec3d tilt_error(const WalkModel& model, const Motion& motion, Tilt tilt) noexcept;

/// Whether a foot that touches nothing may go lower.
[[nodiscard]] bool can_sink(const WalkModel& model, const Motion& motion, std::size_t leg) noexcept;

/// Turns what is believed of the ground by `turn`, and lowers planted feet that touch nothing.
void heed_sensors(const WalkModel& model, Vec3d turn, double seconds, Motion& motion) noexcept;

}  // namespace tarsus::detail::walk
