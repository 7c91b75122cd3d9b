#include "tarsus/legs/walker.hpp"

#include <utility>

#include "legs/walk/motion.hpp"

// Planning keeps the robot well within what it can do, and a check makes sure. Each tick is tried
// on a copy. If a joint would be too fast it is tried with time slowed, which changes no path. If a
// leg would not reach or the margin would go, it is tried with the body held and the feet moving
// on.

namespace tarsus {
namespace {

namespace walk = detail::walk;
using walk::Motion;
using walk::Step;

// Longer ticks are cut up, so that a swing has several.
constexpr double kLongestTick = 0.02;

// Radians. No step needs this much, but a knee without a speed limit would snap as it straightens.
constexpr double kMostTurnInABeat = 6;

/// What may move, besides the feet that are in the air.
enum class Freedom : std::uint8_t { kAll, kSway, kNone };

WalkCommand made_safe(const WalkCommand& command) {
  const double size = std::abs(command.forward) + std::abs(command.sideways) +
                      std::abs(command.turn) + std::abs(command.height.value_or(0)) +
                      std::abs(command.roll) + std::abs(command.pitch);
  return size < 1e100 ? command : WalkCommand{.sit = command.sit};
}

}  // namespace

struct Walker::Controller {
  Controller(walk::Walking surveyed, const Gait& gait)
      : walking(std::move(surveyed)),
        rhythm(study_gait(walking, gait)),
        next_rhythm(rhythm),
        placed(walking.robot.links().size()),
        scratch(walking.leg_count()) {
    plan_posture(walking, command, pace);
    plan_speed(walking, rhythm, command, pace);
  }

  /// Returns whether every foot reaches the ground.
  bool stand(bool seated) {
    motion.angles = walking.stance().angles;
    for (std::size_t i = 0; i < walking.leg_count(); ++i) {
      motion.steps.push_back({walking.on_ground(i, walking.stance().feet[i])});
    }
    motion.low = pace.sit = command.sit = seated;
    motion.posture = {posture_goal(walking, pace, motion)};
    motion.terrain = {terrain_under(walking, motion)};
    trial = motion;
    const bool reached = solve_legs();
    weigh();
    motion = trial;
    state.feet.resize(walking.leg_count());
    publish();
    return reached;
  }

  void take(const WalkCommand& next) {
    if (next == command) return;
    const bool same_posture =
        next.height == command.height && next.roll == command.roll && next.pitch == command.pitch;
    command = next;
    if (!same_posture) plan_posture(walking, command, pace);
    plan_speed(walking, rhythm, command, pace);
  }

  [[nodiscard]] walk::Pace pace_now() const {
    walk::Pace now = pace;
    if (motion.regrouping) now.velocity = {};
    return now;
  }

  [[nodiscard]] double top_speed(std::size_t joint) const {
    return std::min(walking.robot.joints()[joint].max_speed, kMostTurnInABeat / walking.beat);
  }

  /// Sets the trial's body and angles. Returns whether every leg reaches.
  bool solve_legs() {
    trial.body = body_on(walking, trial, trial.path);
    bool all_reach = true;
    for (std::size_t i = 0; i < walking.leg_count(); ++i) {
      const Leg& leg = walking.robot.legs()[i];
      const Vec3d target = walk::in_body_frame(trial.body, trial.steps[i].position);
      detail::LegValues values(leg, trial.angles);
      if (leg.joints.size() > 3) {
        // Spare joints would wander, step after step. Draw them home as the foot moves.
        const double moved = length(target - leg.chain.tip(values.span()).translation) / leg.span;
        for (std::size_t j = 0; j < leg.joints.size() && moved > 1e-5; ++j) {
          values.span()[j] +=
              (walking.stance().angles[leg.joints[j]] - values.span()[j]) * std::min(moved, 0.1);
        }
      }
      trial.steps[i].reached = values.reach(target);
      all_reach = all_reach && trial.steps[i].reached;
      values.store(trial.angles);
    }
    return all_reach;
  }

  void weigh() {
    walking.robot.place_links(trial.angles, placed);
    trial.centre_of_mass = transform_point(trial.body, walking.robot.centre_of_mass(placed));
    trial.margin = margin_without(trial, -1, scratch);
  }

  /// The most that any joint would go in the trial, as a share of what it can in `seconds`.
  [[nodiscard]] double haste(double seconds) const {
    double most = 0;
    for (std::size_t i = 0; i < trial.angles.size(); ++i) {
      most =
          std::max(most, std::abs(trial.angles[i] - motion.angles[i]) / (top_speed(i) * seconds));
    }
    return most;
  }

  void advance_trial(Freedom freedom, Vec3d sway_goal, double seconds) {
    trial = motion;
    if (freedom == Freedom::kAll) {
      advance_body(walking, pace_now(), seconds, trial);
    } else {
      trial.velocity = {};
      trial.posture.rate = trial.terrain.rate = {};
    }
    if (freedom == Freedom::kNone) {
      trial.sway.rate = {};
    } else {
      trial.sway.approach(sway_goal, 2.4 / walking.beat, seconds, 0.25 * walk::kGravity);
    }
    advance_feet(walking, rhythm, pace_now(), seconds, trial);
  }

  bool try_tick(Freedom freedom, Vec3d sway_goal, double seconds) {
    double share = 1;
    for (int attempt = 0; attempt < 6; ++attempt) {
      advance_trial(freedom, sway_goal, seconds * share);
      if (!solve_legs()) return false;
      if (const double over = haste(seconds); over > 1) {
        share *= 0.97 / over;
        state.held_back = true;
        continue;
      }
      weigh();
      return !rhythm.is_static || trial.margin >= std::min(motion.margin, 0.2 * rhythm.margin);
    }
    return false;
  }

  /// The last resort: the body is still, and a foot in the air goes as far as its leg can.
  void force_tick(double seconds) {
    advance_trial(Freedom::kNone, {}, seconds);
    solve_legs();
    for (std::size_t i = 0; i < walking.leg_count(); ++i) {
      for (const std::size_t joint : walking.robot.legs()[i].joints) {
        const double most = top_speed(joint) * seconds;
        const double angle = std::clamp(trial.angles[joint], motion.angles[joint] - most,
                                        motion.angles[joint] + most);
        if (angle != trial.angles[joint]) trial.steps[i].reached = false;
        trial.angles[joint] = angle;
      }
    }
    weigh();
  }

  void start_or_change_gait() {
    if (std::ranges::any_of(motion.steps, &Step::swinging)) return;
    const bool changes = std::exchange(changing_gait, false);
    if (changes) {
      std::swap(rhythm, next_rhythm);
      plan_speed(walking, rhythm, command, pace);
    }
    const bool reversed = wants_reverse(walking, rhythm, pace, motion.reversed);
    const bool turns_round = std::exchange(motion.reversed, reversed) != reversed;
    if (motion.stepping ? changes || turns_round
                        : pace.velocity != walk::Velocity{} && !motion.low) {
      start_stepping(walking, rhythm, pace, motion);
    }
  }

  void step(double seconds) {
    start_or_change_gait();
    const Vec3d goal = sway_goal(walking, rhythm, motion, scratch);
    if (!try_tick(Freedom::kAll, goal, seconds)) {
      state.held_back = true;
      if (!try_tick(Freedom::kSway, goal, seconds) && !try_tick(Freedom::kNone, goal, seconds)) {
        force_tick(seconds);
      }
    }
    std::swap(motion, trial);
    land_feet(walking, motion);
    lift_feet(walking, rhythm, pace_now(), !changing_gait, seconds, motion, scratch);
    motion.margin = margin_without(motion, -1, scratch);
  }

  void publish() {
    state.angles = motion.angles;
    state.body = motion.body;
    for (std::size_t i = 0; i < walking.leg_count(); ++i) {
      state.feet[i] = {motion.steps[i].position, !motion.steps[i].swinging};
    }
    state.margin = motion.margin;
    state.distance = motion.distance;
    state.speed_share = pace.speed_share;
    state.slowest_joint = pace.slowest_joint;
    state.posture_share = pace.posture_share;
    state.at_rest = !motion.stepping && pace.velocity == walk::Velocity{} &&
                    pace.sit == motion.low && motion.sway.value == Vec3d{} &&
                    motion.posture.value == posture_goal(walking, pace, motion) &&
                    motion.terrain.rate == Vec3d{};
    state.seated = state.at_rest && motion.low;
  }

  walk::Walking walking;
  walk::Rhythm rhythm;
  walk::Rhythm next_rhythm;
  bool changing_gait = false;
  WalkCommand command;
  walk::Pace pace;
  Motion motion;
  Motion trial;
  std::vector<Transformd> placed;
  std::vector<Vec3d> scratch;
  WalkState state;
};

Walker::Walker(std::unique_ptr<Controller> controller) noexcept
    : controller_(std::move(controller)) {}
Walker::Walker(Walker&& other) noexcept = default;
Walker& Walker::operator=(Walker&& other) noexcept = default;
Walker::~Walker() = default;

Result<Walker> Walker::create(const Robot& robot, const Gait& gait, WalkerOptions options) {
  const bool seated = options.start_seated;
  Result<walk::Walking> walking = walk::survey_robot(robot, std::move(options));
  if (!walking) return failure(walking.error());
  if (const Result<void> valid = validate(gait, robot); !valid) return failure(valid.error());
  auto controller = std::make_unique<Controller>(std::move(*walking), gait);
  if (!controller->stand(seated)) {
    return failure(ErrorCode::kNoSolution,
                   "the ground where the robot starts is too uneven for all its feet to reach");
  }
  return Walker(std::move(controller));
}

const WalkState& Walker::tick(const WalkCommand& command, double seconds) noexcept {
  Controller& controller = *controller_;
  if (!(seconds > 0)) return controller.state;
  controller.take(made_safe(command));
  controller.state.held_back = controller.motion.regrouping;
  seconds = std::min(seconds, 1.0);
  const int parts = 1 + static_cast<int>(seconds / kLongestTick - 1e-6);
  for (int part = 0; part < parts; ++part) controller.step(seconds / parts);
  controller.publish();
  return controller.state;
}

const WalkState& Walker::state() const noexcept { return controller_->state; }

Result<void> Walker::set_gait(const Gait& gait) {
  Controller& controller = *controller_;
  if (auto valid = validate(gait, controller.walking.robot); !valid) return valid;
  const Gait& current = controller.rhythm.gait;
  controller.changing_gait = gait.phases != current.phases || gait.duty != current.duty;
  controller.next_rhythm = study_gait(controller.walking, gait);
  return {};
}

bool Walker::is_static() const noexcept {
  return (controller_->changing_gait ? controller_->next_rhythm : controller_->rhythm).is_static;
}

}  // namespace tarsus
