#include "tarsus/legs/walker.hpp"

#include <utility>

#include "legs/walk/motion.hpp"
#include "legs/walk/posture.hpp"

// A kinematic gait controller. Planning keeps the robot well within what it can do, and a check
// makes sure. Each tick is tried on a copy. If a joint would be too fast it is tried with time
// slowed, which changes no path. If a leg would not reach or the margin would go, or links would
// collide, it is tried with the body held and the feet moving on. A foot that would still collide
// goes back, and strides shorten.

namespace tarsus {
namespace {

namespace walk = detail::walk;
using walk::FootState;
using walk::Motion;

// Longer ticks are cut up, so that a swing has several.
constexpr double kLongestTick = 0.02;

// Radians in a time scale. No step needs this much, but a knee without a speed limit would snap as
// it straightens.
constexpr double kMostJointSpeed = 6;

// Of the error of tilt, in a time scale. With more, a servo's lag makes it swing.
constexpr double kLevellingGain = 0.8;

// In a step, before the last resort; and as many as planning a speed is worth. This bounds a
// microcontroller's worst tick.
constexpr int kMostTrials = 7;
constexpr int kTrialsOfASpeed = 3;

// For each near collision, and at least.
constexpr double kStrideCut = 0.8;
constexpr double kLeastStrideShare = 0.2;

/// What may move, besides the feet that are in the air.
enum class Freedom : std::uint8_t { kAll, kSway, kNone };

WalkCommand made_safe(const WalkCommand& command) {
  const double size = std::abs(command.forward) + std::abs(command.sideways) +
                      std::abs(command.turn) + std::abs(command.height.value_or(0)) +
                      std::abs(command.roll) + std::abs(command.pitch) + std::abs(command.yaw) +
                      length(command.shift);
  return size < 1e15 ? command : WalkCommand{.sit = command.sit};
}

}  // namespace

struct Walker::Controller {
  Controller(walk::WalkModel robot_model, walk::Clearance robot_clearance, const Gait& gait)
      : model(std::move(robot_model)),
        clearance(std::move(robot_clearance)),
        placed(model.robot.links().size()),
        scratch(model.leg_count()) {
    plan_gait(model, gait, plan);
    next_plan = offered_plan = plan;
    planner.begin(model, command, false);
    planner.advance(model, clearance, 0, pace);
    plan_speed(model, plan, command, pace);
  }

  /// Returns whether every foot reaches the ground.
  bool stand(bool seated) {
    motion.angles = model.stance().angles;
    motion.steps.reserve(model.leg_count());
    for (std::size_t i = 0; i < model.leg_count(); ++i) {
      motion.steps.push_back({model.on_ground(i, model.stance().feet[i])});
    }
    motion.low = pace.sit = command.sit = seated;
    motion.attitude = {posture_goal(model, pace, motion).attitude};
    motion.terrain = {terrain_under(model, motion)};
    trial = motion;
    const bool reached = solve_legs();
    update_balance();
    motion = trial;
    has_stood = true;
    state.feet.resize(model.leg_count());
    publish();
    return reached && !clearance.checker.find(motion.angles);
  }

  void take(const WalkCommand& next, bool feels) {
    if (next == command && feels == pace.feels) return;
    WalkCommand same_speed = next;
    same_speed.forward = command.forward;
    same_speed.sideways = command.sideways;
    same_speed.turn = command.turn;
    same_speed.sit = command.sit;
    const bool changes_step = feels != pace.feels;
    has_new_posture = has_new_posture || same_speed != command || changes_step;
    const bool changes_speed = same_speed != next;
    command = next;
    pace.feels = feels;
    if (changes_step) take_stepping();
    has_new_speed = has_new_speed || changes_speed || changes_step;
  }

  /// Until the posture has been planned for it.
  void take_stepping() {
    const double room = pace.stepping.room;
    pace.stepping = pace.feels ? model.feeling : model.blind;
    pace.stepping.room = std::min(pace.stepping.room, room);
  }

  /// A posture that is being planned is finished first, or one that changes in every tick would
  /// never be taken.
  void plan_posture() {
    if (has_new_posture && planner.is_idle()) {
      planner.begin(model, command, pace.feels);
      has_new_posture = false;
    }
    if (planner.advance(model, clearance, trials, pace)) has_new_speed = true;
  }

  void sense(const WalkSensors& sensors, double seconds) {
    const std::optional<Tilt>& tilt = sensors.tilt;
    motion.senses_tilt = tilt && std::isfinite(tilt->roll + tilt->pitch);
    motion.has_sensed = motion.has_sensed || motion.senses_tilt || sensors.contacts;
    heeds = (motion.senses_tilt || sensors.contacts) && !motion.low;
    const Vec3d error = tilt && motion.senses_tilt ? tilt_error(model, motion, *tilt) : Vec3d{};
    feel(model, sensors, error, seconds, motion);
    // By contacts alone the ground would seem to tilt ever more. Most ground is level.
    const Vec3d drift = motion.senses_tilt || model.ground
                            ? Vec3d{}
                            : cross(detail::kZUp, detail::without_z(motion.terrain.value));
    // Never more than half of it in a tick, however long that is.
    turn_rate = (error + drift) * std::min(kLevellingGain / model.time_scale, 0.5 / seconds);

    motion.backing = std::max(motion.backing - seconds, 0.0);
    const auto goes_on = [&](Vec3d foot) {
      return dot(pace.velocity.at(foot), motion.brink.at(foot)) > 0;
    };
    if (motion.backing == 0 &&
        (motion.tries_again || std::ranges::none_of(model.stance().feet, goes_on)))
      motion.brink = {};
  }

  [[nodiscard]] walk::Pace pace_now() const {
    walk::Pace now = pace;
    if (motion.regrouping || motion.brink != walk::Twist{}) now.velocity = {};
    if (motion.backing > 0) now.velocity = motion.brink * -1;
    return now;
  }

  [[nodiscard]] double top_speed(std::size_t joint) const {
    return std::min(model.robot.joints()[joint].max_speed, kMostJointSpeed / model.time_scale);
  }

  [[nodiscard]] bool is_trotting() const { return pace.swing.has_value(); }

  [[nodiscard]] bool rolls(const Leg& leg) const {
    return leg.rolls || (is_trotting() && leg.foot_radius > 0);
  }

  /// Moves a planted ball by as much as it has turned since the last step, which turns it a little
  /// more.
  void roll(const Leg& leg, Vec3d normal, detail::LegValues& values, FootState& step) const {
    const Quatd before =
        motion.body.rotation * leg.chain.tip(detail::LegValues(leg, motion.angles).span()).rotation;
    const Vec3d start = step.position;
    for (int pass = 0; pass < 8 && step.reached; ++pass) {
      const Quatd now = trial.body.rotation * leg.chain.tip(values.span()).rotation;
      const Vec3d centre =
          start + detail::rolled(leg.foot_radius, before, now, rotate(trial.body.rotation, normal));
      if (length(centre - std::exchange(step.position, centre)) < detail::kFootTolerance) break;
      step.reached = values.reach(walk::in_body_frame(trial.body, centre), normal);
    }
  }

  /// Sets the trial's body and angles. Returns whether every leg reaches.
  bool solve_legs() {
    trial.body = body_on(model, trial, trial.path);
    const Vec3d normal = ground_normal(trial, trial.body);
    bool all_reach = true;
    for (std::size_t i = 0; i < model.leg_count(); ++i) {
      const Leg& leg = model.robot.legs()[i];
      const Vec3d target = walk::in_body_frame(trial.body, trial.steps[i].position);
      detail::LegValues values(leg, trial.angles);
      if (leg.joints.size() > 3) {
        // Spare joints would wander, step after step. Draw them home as the foot moves.
        const double moved = length(target - leg.chain.tip(values.span()).translation) / leg.span;
        for (std::size_t j = 0; j < leg.joints.size() && moved > 1e-5; ++j) {
          values.span()[j] +=
              (model.stance().angles[leg.joints[j]] - values.span()[j]) * std::min(moved, 0.1);
        }
      }
      FootState& step = trial.steps[i];
      if (leg.travel) {
        step.reached = values.reach(target, detail::up_in(trial.body));
        step.skid = detail::without_z(
            rotate(trial.body.rotation, leg.chain.tip(values.span()).translation - target));
      } else {
        step.reached = values.reach(target, normal);
        if (rolls(leg) && !step.swinging && has_stood) roll(leg, normal, values, step);
      }
      all_reach = all_reach && step.reached;
      values.store(trial.angles);
    }
    return all_reach;
  }

  void update_balance() {
    model.robot.place_links(trial.angles, placed);
    trial.centre_of_mass = transform_point(trial.body, model.robot.centre_of_mass(placed));
    trial.margin = margin_without(trial, -1, scratch);
  }

  /// The most that any joint would go in the trial, as a fraction of what it can in `seconds`.
  [[nodiscard]] double joint_speed_ratio(double seconds) const {
    double most = 0;
    for (std::size_t i = 0; i < trial.angles.size(); ++i) {
      most =
          std::max(most, std::abs(trial.angles[i] - motion.angles[i]) / (top_speed(i) * seconds));
    }
    return most;
  }

  void advance_trial(Freedom freedom, Vec3d sway_goal, double seconds) {
    ++trials;
    trial = motion;
    if (heeding) heed_sensors(model, turn_rate * seconds, seconds, trial);
    if (freedom == Freedom::kAll) {
      advance_body(model, pace_now(), seconds, trial);
    } else {
      trial.velocity = {};
      trial.attitude.rate = trial.offset.rate = trial.levelling.rate = trial.terrain.rate = {};
    }
    if (freedom == Freedom::kNone) {
      trial.sway.rate = {};
    } else {
      trial.sway.approach(sway_goal, 2.4 / model.time_scale, seconds, 0.25 * walk::kGravity);
    }
    advance_feet(model, plan, pace_now(), seconds, trial);
  }

  /// On the way to the trial, whose links must be placed.
  bool collides() {
    const auto found = clearance.checker.find_between(trial.angles, motion.angles, placed);
    if (found) obstacle = found;
    blocked = blocked || found;
    return found.has_value();
  }

  /// Stills the legs of the obstacle, or all, and sends those of them that are in the air back.
  void hold_legs(bool all) {
    for (std::size_t i = 0; i < model.leg_count(); ++i) {
      const Leg& leg = model.robot.legs()[i];
      const auto is_its = [&](std::size_t link) {
        for (; link > leg.points[0];
             link = static_cast<std::size_t>(model.robot.links()[link].parent)) {
        }
        return link == leg.points[0];
      };
      if (!all && std::ranges::none_of(obstacle->links, is_its)) continue;
      detail::LegValues(leg, motion.angles).store(trial.angles);
      if (!trial.steps[i].swinging) continue;
      trial.steps[i].reached = false;
      retreat(model, i, trial);
    }
    trial.regrouping = true;
    update_balance();
  }

  /// Until the robot is next at rest.
  void shorten_stride() {
    pace.stride_share = std::max(kStrideCut * pace.stride_share, kLeastStrideShare);
    has_new_speed = true;
  }

  /// What the sensors ask for may be out of a leg's reach.
  bool try_tick(Freedom freedom, Vec3d sway_goal, double seconds) {
    heeding = heeds;
    if (heeding && try_motion(freedom, sway_goal, seconds)) return true;
    heeding = false;
    return try_motion(freedom, sway_goal, seconds);
  }

  bool try_motion(Freedom freedom, Vec3d sway_goal, double seconds) {
    const int most = kMostTrials - (is_speed_new ? kTrialsOfASpeed : 0);
    double fraction = 1;
    for (int attempt = 0; attempt < 6 && trials < most; ++attempt) {
      advance_trial(freedom, sway_goal, seconds * fraction);
      if (!solve_legs()) return false;
      if (const double over = joint_speed_ratio(seconds); over > 1) {
        fraction *= 0.97 / over;
        state.held_back = true;
        continue;
      }
      update_balance();
      return (!plan.is_static || trial.margin >= std::min(motion.margin, 0.2 * plan.margin)) &&
             !collides();
    }
    return false;
  }

  /// The last resort: the body is still, and a foot in the air goes as far as its leg can.
  void force_tick(double seconds) {
    advance_trial(Freedom::kNone, {}, seconds);
    solve_legs();
    for (std::size_t i = 0; i < model.leg_count(); ++i) {
      for (const std::size_t joint : model.robot.legs()[i].joints) {
        const double most = top_speed(joint) * seconds;
        const double angle = std::clamp(trial.angles[joint], motion.angles[joint] - most,
                                        motion.angles[joint] + most);
        if (angle != trial.angles[joint]) trial.steps[i].reached = false;
        trial.angles[joint] = angle;
      }
    }
    update_balance();
    if (!collides()) return;
    hold_legs(false);
    if (collides()) hold_legs(true);
  }

  void start_or_change_gait() {
    const bool is_down = std::ranges::none_of(motion.steps, &FootState::swinging);
    const bool changes = is_down && std::exchange(changing_gait, false);
    if (changes) std::swap(plan, next_plan);
    is_speed_new = std::exchange(has_new_speed, false) || changes;
    if (is_speed_new) plan_speed(model, plan, command, pace);
    if (!is_down) return;
    const bool reversed = wants_reverse(model, plan, pace, motion.reversed);
    const bool reverses = std::exchange(motion.reversed, reversed) != reversed;
    const bool sets_out =
        motion.brink == walk::Twist{} ? pace.velocity != walk::Twist{} : motion.backing > 0;
    if (motion.stepping ? changes || reverses : sets_out && !motion.low) {
      start_stepping(model, plan, pace, motion);
    }
  }

  void step(double seconds) {
    trials = 0;
    start_or_change_gait();
    const bool was_blocked = std::exchange(blocked, false);
    const Vec3d goal = sway_goal(model, plan, motion, scratch);
    is_body_held = !try_tick(Freedom::kAll, goal, seconds);
    if (is_body_held) {
      state.held_back = true;
      if (!try_tick(Freedom::kSway, goal, seconds) && !try_tick(Freedom::kNone, goal, seconds)) {
        force_tick(seconds);
      }
    }
    if (blocked && !was_blocked) shorten_stride();
    if (model.skids) skid(model, plan.yield, motion, trial);
    std::swap(motion, trial);
    land_feet(model, pace_now(), motion);
    lift_feet(model, plan, pace_now(), !changing_gait, seconds, motion, scratch);
    motion.margin = margin_without(motion, -1, scratch);
    plan_posture();
    if (detail::kIsFirmware) keep_near_origin();
  }

  /// In single precision, feet would shake once the robot had gone some hundred metres.
  void keep_near_origin() {
    const Vec3d shift =
        detail::without_z(motion.path.translation) + detail::kZUp * motion.terrain.value.z;
    if (length(shift) < model.span && motion.distance < model.span) return;
    move_origin(shift, motion);
    origin += cast<detail::Wide>(shift);
    earlier_distance += static_cast<detail::Wide>(motion.distance);
    motion.last_brink -= std::exchange(motion.distance, 0);
  }

  void publish() {
    state.angles = motion.angles;
    state.body = motion.body;
    const Vec3d moved = cast<double>(origin);
    if (detail::kIsFirmware) state.body.translation += moved;
    for (std::size_t i = 0; i < model.leg_count(); ++i) {
      state.feet[i] = {motion.steps[i].actual(), !motion.steps[i].swinging};
      if (detail::kIsFirmware) state.feet[i].position += moved;
    }
    state.margin = motion.margin;
    const auto is_lost = [](const FootState& step) { return !step.swinging && step.felt < -2; };
    state.at_brink = (motion.brink != walk::Twist{} && !motion.tries_again) ||
                     (motion.stepping && std::ranges::any_of(motion.steps, is_lost));
    state.distance = static_cast<double>(earlier_distance) + motion.distance;
    if (motion.stepping && loses_heading(model, plan.yield, command)) state.heading_known = false;
    state.speed_share = pace.speed_share;
    state.slowest_joint = pace.slowest_joint;
    state.posture_share = pace.posture_share;
    state.step_share = pace.stepping.height / (pace.feels ? model.feeling : model.blind).height;
    state.is_trotting = is_trotting();
    const walk::Posture posture{motion.attitude.value, motion.offset.value};
    // On uneven ground a leg may keep it from sitting any lower.
    const bool has_settled =
        (pace.sit && is_body_held) ||
        (posture == posture_goal(model, pace, motion) && (heeds || motion.terrain.rate == Vec3d{}));
    state.at_rest = !motion.stepping && pace.velocity == walk::Twist{} && pace.sit == motion.low &&
                    motion.sway.value == Vec3d{} && has_settled && planner.is_idle() &&
                    !has_new_posture;
    state.seated = state.at_rest && motion.low;
    if (state.at_rest) {
      pace.stride_share = 1;
      obstacle.reset();
    }
    state.kept_apart = obstacle ? obstacle : pace.posture_limit;
    if (!state.kept_apart && pace.speed_share < 1) state.kept_apart = model.stride_limit;
    if (!state.kept_apart && motion.stepping) state.kept_apart = model.lift_limit;
  }

  walk::WalkModel model;
  walk::Clearance clearance;
  /// The last collision that was avoided since the robot was at rest, and whether in this step.
  std::optional<Collision> obstacle;
  bool blocked = false;
  bool has_stood = false;
  bool is_body_held = false;
  /// In this step.
  int trials = 0;
  bool is_speed_new = false;
  /// Whether this tick has readings to heed, whether the trial does, and how fast they turn the
  /// ground.
  bool heeds = false;
  bool heeding = false;
  Vec3d turn_rate;
  walk::GaitPlan plan;
  walk::GaitPlan next_plan;
  walk::GaitPlan offered_plan;
  bool changing_gait = false;
  WalkCommand command;
  walk::PosturePlanner planner;
  bool has_new_posture = false;
  bool has_new_speed = false;
  walk::Pace pace;
  /// Of `motion`, in the world; and the way that was gone before it was put there.
  Vec3T<detail::Wide> origin;
  detail::Wide earlier_distance = 0;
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
  Result<walk::WalkModel> model = walk::make_walk_model(robot, std::move(options));
  if (!model) return failure(model.error());
  if (const Result<void> valid = validate(gait, robot); !valid) return failure(valid.error());
  walk::Clearance clearance(robot, model->span);
  if (const Result<void> clear = keep_clear(*model, clearance); !clear)
    return failure(clear.error());
  auto controller = std::make_unique<Controller>(std::move(*model), std::move(clearance), gait);
  if (const Result<void> suits = check_gait(controller->model, controller->plan); !suits)
    return failure(suits.error());
  if (!controller->stand(seated)) {
    return failure(ErrorCode::kNoSolution,
                   "the ground where the robot starts is too uneven for all its feet to reach");
  }
  return Walker(std::move(controller));
}

const WalkState& Walker::tick(const WalkCommand& command, double seconds) noexcept {
  return tick(command, {}, seconds);
}

const WalkState& Walker::tick(const WalkCommand& command, const WalkSensors& sensors,
                              double seconds) noexcept {
  Controller& controller = *controller_;
  if (!(seconds > 0)) return controller.state;
  seconds = std::min(seconds, 1.0);
  WalkSensors heeded = sensors;
  // A trot would fall while its feet felt their way, and so would legs that cannot lean sideways.
  if (!controller.plan.is_static || controller.model.is_planar()) heeded.contacts.reset();
  controller.take(made_safe(command), heeded.contacts.has_value());
  controller.sense(heeded, seconds);
  controller.state.held_back =
      controller.motion.regrouping || controller.motion.brink != walk::Twist{};
  const int parts = 1 + static_cast<int>(seconds / kLongestTick - 1e-5);
  for (int part = 0; part < parts; ++part) controller.step(seconds / parts);
  controller.publish();
  return controller.state;
}

const WalkState& Walker::state() const noexcept { return controller_->state; }

Result<void> Walker::check(const WalkCommand& command) const {
  const Controller& controller = *controller_;
  return check_speeds(controller.changing_gait ? controller.next_plan : controller.plan, command);
}

Result<void> Walker::set_gait(const Gait& gait) {
  Controller& controller = *controller_;
  if (auto valid = validate(gait, controller.model.robot); !valid) return valid;
  walk::GaitPlan& plan = controller.offered_plan;
  plan_gait(controller.model, gait, plan);
  if (auto suits = check_gait(controller.model, plan); !suits) return suits;
  const Gait& current = controller.plan.gait;
  controller.changing_gait = gait.phases != current.phases || gait.duty != current.duty;
  std::swap(controller.next_plan, plan);
  return {};
}

Result<double> Walker::set_step_height(std::optional<double> height) {
  Controller& controller = *controller_;
  Result<walk::WalkModel> model =
      walk::make_walk_model(controller.model.robot, {controller.model.ground, height});
  if (!model) return failure(model.error());
  if (const auto clear = keep_clear(*model, controller.clearance); !clear)
    return failure(clear.error());
  walk::GaitPlan& plan = controller.offered_plan;
  plan_gait(*model, (controller.changing_gait ? controller.next_plan : controller.plan).gait, plan);
  if (const auto suits = check_gait(*model, plan); !suits) return failure(suits.error());
  controller.model = std::move(*model);
  std::swap(controller.next_plan, plan);
  controller.changing_gait = controller.has_new_posture = controller.has_new_speed = true;
  // What the planner has found so far is for the old height.
  controller.planner = {};
  controller.take_stepping();
  return controller.model.blind.height;
}

bool Walker::is_static() const noexcept {
  return (controller_->changing_gait ? controller_->next_plan : controller_->plan).is_static;
}

}  // namespace tarsus
