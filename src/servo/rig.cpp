#include "tarsus/servo/rig.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "servo/devices.hpp"
#include "servo/gate.hpp"
#include "servo/watch.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/legs/collision.hpp"

namespace tarsus {
namespace {

// In degrees, or millimetres, and seconds.
constexpr double kRampSpeed = 60;
/// A limp leg sags a little past its limit. More than this means a wrong calibration.
constexpr double kMostSag = 5;
/// Between servos as they are switched on, so that their surges of current do not add up.
constexpr double kSwitchOnGap = 0.04;
/// For the last of them to get to its park angle.
constexpr double kParkingTime = 0.3;

constexpr double kLateShare = 0.25;
/// How much faster than its mean a smoothstep is at its middle.
constexpr double kEasePeak = 1.5;

}  // namespace

struct ServoRig::State {
  Calibration calibration;
  ServoBus* bus = nullptr;
  ServoClock* clock = nullptr;
  double period = 0;
  std::unique_ptr<detail::ServoDriver> driver;
  std::vector<detail::ServoGate> gates;
  /// The servo that each target is for. Targets are in order of channel, as drivers need them.
  std::vector<std::size_t> servo_of;
  std::vector<detail::ServoTarget> targets;
  std::vector<double> angles;
  std::optional<detail::ServoWatch> watch;
  std::optional<CollisionChecker> checker;
  /// Whether the robot was found with links that overlap, and has not yet got them apart.
  bool entangled = false;
  /// The frame that is being made, in the calibration's order.
  std::vector<int> next_ticks;
  std::vector<double> next_angles;

  bool started = false;
  bool arrived = true;
  std::optional<Error> fault;
  /// A board that comes back would jump to the next frame, so its silence is final.
  bool board_lost = false;
  Collision collision;
  Instant last_sent = 0;
  Instant next_due = 0;
  RigCounts counts;

  Result<void> latch(Result<void> outcome) {
    if (!outcome) fault = outcome.error();
    return outcome;
  }

  [[nodiscard]] Result<void> check_bus() const {
    if (fault) return failure(*fault);
    if (board_lost) return unwell(0, {});
    return {};
  }

  [[nodiscard]] Result<void> check(std::span<const double> goal) const {
    if (auto sound = check_bus(); !sound) return sound;
    if (goal.size() != angles.size()) {
      return failure(ErrorCode::kInvalidArgument, "there are " + std::to_string(goal.size()) +
                                                      " angles for " +
                                                      std::to_string(angles.size()) + " servos");
    }
    for (std::size_t i = 0; i < goal.size(); ++i) {
      if (!std::isfinite(goal[i])) {
        return failure(ErrorCode::kInvalidArgument,
                       calibration.servos[i].joint + ": its angle is not a finite number");
      }
    }
    return {};
  }

  void aim(std::size_t target, int tick) {
    targets[target].tick = tick;
    angles[servo_of[target]] = gates[servo_of[target]].angle_of(tick);
  }

  /// Aims at where the servo is, or else at its park angle. Returns whether that was known.
  Result<bool> locate(std::size_t target) {
    const Servo& servo = calibration.servos[servo_of[target]];
    const detail::ServoGate& gate = gates[servo_of[target]];
    const Result<detail::ServoReading> reading =
        bus->can_read() ? driver->probe(servo.channel) : detail::ServoReading{};
    if (!reading) return failure(reading.error());
    const detail::Diagnosis diagnosis = diagnose(reading->health, reading->ratings);
    if (diagnosis.symptom != detail::Symptom::kNone) {
      return failure(ErrorCode::kBadInput, diagnosis_text(diagnosis, servo));
    }
    watch->set_ratings(servo_of[target], reading->ratings);
    if (gate.lowest() < reading->lowest || gate.highest() > reading->highest) {
      return failure(ErrorCode::kBadInput,
                     "its limits need positions " + std::to_string(gate.lowest()) + " to " +
                         std::to_string(gate.highest()) + ", but the servo is set to allow only " +
                         std::to_string(reading->lowest) + " to " +
                         std::to_string(reading->highest));
    }
    const std::optional<int> tick = reading->health.tick;
    const double angle = tick ? gate.angle_of(*tick) : servo.park;
    const double outside = std::max(servo.limits.lower - angle, angle - servo.limits.upper);
    if (outside > kMostSag * degree_of(servo)) {
      return failure(ErrorCode::kBadInput,
                     "it is at " + detail::angle_text(servo, angle) + ", " +
                         detail::angle_text(servo, outside) +
                         " outside its limits. Switch it off and move it, or calibrate it again");
    }
    aim(target, gate.tick_for(angle));
    return tick.has_value();
  }

  /// For when nothing could be read: a wrong baud rate, if that is why, or else `error`.
  [[nodiscard]] tl::unexpected<Error> unheard(const Error& error) const {
    if (error.code() == ErrorCode::kIo || !bus->can_read()) return failure(error);
    return failure(at_another_baud(calibration.controller, targets.front().channel, *driver, *bus)
                       .value_or(error));
  }

  [[nodiscard]] tl::unexpected<Error> unwell(std::size_t index,
                                             const detail::Diagnosis& diagnosis) const {
    if (device_of(calibration.controller.protocol).pulses) {
      return failure(ErrorCode::kIo,
                     "the board has stopped answering, so the servos may be limp. Check its power "
                     "and its cable");
    }
    const Servo& servo = calibration.servos[index];
    return failure(ErrorCode::kIo, servo.joint + ": " + diagnosis_text(diagnosis, servo));
  }

  /// On the way from where the servos are.
  [[nodiscard]] bool collides(std::span<const double> to) {
    const auto found = checker ? checker->find_between(angles, to) : std::nullopt;
    if (found) collision = *found;
    return found.has_value();
  }

  [[nodiscard]] Error collision_error(const char* consequence) const {
    return {ErrorCode::kNoSolution,
            link_names(*calibration.robot, collision) + " would collide" + consequence};
  }

  /// Links that are found together may be moved apart. But no servo jumps into a collision.
  [[nodiscard]] Result<void> check_start(bool parking) {
    entangled = checker && checker->set_clearance(0, angles);
    if (!entangled || !parking) return {};
    checker->set_clearance(0, calibration.robot->rest_angles());
    const auto found = checker->find(angles);
    checker->set_clearance(0, angles);
    if (!found) return {};
    collision = *found;
    return failure(collision_error(" where their servos park"));
  }

  /// Waits for the frame's turn, and returns the time that its moves may take.
  double await_frame() {
    clock->sleep_until(std::max(next_due, watch->wire_free()));
    const Instant now = clock->now();
    if (now - next_due > kLateShare * period) {
      ++counts.late_frames;
      next_due = now;
    }
    next_due += period;
    const double seconds = std::min(static_cast<double>(now - last_sent), period);
    last_sent = now;
    return seconds;
  }
};

ServoRig::ServoRig(std::unique_ptr<State> state) noexcept : state_(std::move(state)) {}
ServoRig::ServoRig(ServoRig&& other) noexcept = default;
ServoRig& ServoRig::operator=(ServoRig&& other) noexcept = default;
ServoRig::~ServoRig() = default;

Result<ServoRig> ServoRig::create(Calibration calibration, ServoBus& bus, ServoClock& clock) {
  if (const auto valid = validate(calibration); !valid) return failure(valid.error());
  auto state = std::make_unique<State>();
  state->calibration = std::move(calibration);
  state->bus = &bus;
  state->clock = &clock;
  state->period = 1 / frame_rate(state->calibration);

  const auto& [controller, servos, robot] = state->calibration;
  state->driver = detail::make_driver(state->calibration, bus, clock);
  state->gates.reserve(servos.size());
  for (const Servo& servo : servos) {
    state->gates.emplace_back(servo, controller);
    state->angles.push_back(servo.park);
    state->targets.push_back({servo.channel, 0});
  }
  std::ranges::sort(state->targets, {}, &detail::ServoTarget::channel);
  for (const detail::ServoTarget& target : state->targets) {
    state->servo_of.push_back(static_cast<std::size_t>(
        std::ranges::find(servos, target.channel, &Servo::channel) - servos.begin()));
  }
  state->watch.emplace(state->calibration, state->gates, *state->driver);
  if (robot) state->checker.emplace(*robot);
  state->next_ticks.resize(servos.size());
  state->next_angles.resize(servos.size());
  return ServoRig(std::move(state));
}

Result<bool> ServoRig::start(StopRequest stop) {
  State& s = *state_;
  if (const auto sound = s.check_bus(); !sound) return failure(sound.error());
  if (s.started) return true;
  if (stop && stop()) return false;
  if (const auto opened = s.driver->open(); !opened) {
    if (opened.error().code() == ErrorCode::kIo) s.fault = opened.error();
    return s.unheard(opened.error());
  }

  std::vector<bool> known;
  detail::Faults faults;
  for (std::size_t i = 0; i < s.targets.size(); ++i) {
    if (stop && stop()) return false;
    const Result<bool> located = s.locate(i);
    if (!located && located.error().code() == ErrorCode::kIo) return located;
    if (!located) faults.add(s.calibration.servos[s.servo_of[i]].joint, located.error().message());
    known.push_back(located.value_or(false));
  }
  if (faults.any()) {
    const bool none = std::ranges::count(known, true) == 0;
    return none ? s.unheard(faults.result().error()) : failure(faults.result().error());
  }
  const bool parking = std::ranges::count(known, false) > 0;
  if (const auto clear = s.check_start(parking); !clear) return failure(clear.error());

  for (std::size_t i = 0; i < s.targets.size(); ++i) {
    if (stop && stop()) return false;
    if (const auto on = s.latch(s.driver->switch_on(s.targets[i])); !on) return failure(on.error());
    if (!known[i]) s.clock->sleep_until(s.clock->now() + kSwitchOnGap);
  }
  s.last_sent = s.clock->now();
  s.next_due = s.last_sent + (parking ? kParkingTime : s.period);
  s.watch->restart(s.angles, s.last_sent);
  s.started = true;
  return true;
}

Result<bool> ServoRig::ramp_to(std::span<const double> angles, StopRequest stop) {
  if (const auto valid = state_->check(angles); !valid) return failure(valid.error());
  if (auto started = start(stop); !started || !*started) return started;

  const std::vector<double> from = state_->angles;
  std::vector<double> to;
  double seconds = 0;
  for (const Servo& servo : calibration().servos) {
    const std::size_t i = to.size();
    to.push_back(std::clamp(angles[i], servo.limits.lower, servo.limits.upper));
    const double speed = std::min(kRampSpeed * degree_of(servo), servo.max_speed / 2);
    seconds = std::max(seconds, kEasePeak * std::abs(to[i] - from[i]) / speed);
  }
  if (state_->collides(to)) {
    return failure(state_->collision_error(
        " on the way from where the servos are. Switch them off, and lay the limbs apart"));
  }
  const double frames = std::max(std::ceil(seconds / period()), 1.0);
  std::vector<double> between(to.size());
  for (std::size_t frame = 1; static_cast<double>(frame) <= frames || !arrived(); ++frame) {
    if (stop && stop()) return false;
    const double t = std::min(static_cast<double>(frame) / frames, 1.0);
    for (std::size_t i = 0; i < to.size(); ++i) {
      between[i] = std::lerp(from[i], to[i], t * t * (3 - 2 * t));
    }
    if (const auto sent = send(between); !sent) return failure(sent.error());
  }
  return true;
}

Result<void> ServoRig::send(std::span<const double> angles) {
  if (auto valid = state_->check(angles); !valid) return valid;
  const FrameFault fault = try_send(angles);
  if (fault == FrameFault::kNone) return {};
  return failure(explain(fault));
}

Error ServoRig::explain(FrameFault fault) const {
  const State& s = *state_;
  if (fault == FrameFault::kBusLost) return s.check_bus().error();
  if (fault == FrameFault::kCollision) return s.collision_error(", so the frame was not sent");
  if (const auto& alarm = s.watch->alarm(); alarm && fault == FrameFault::kAlarm)
    return s.unwell(alarm->servo, alarm->diagnosis).value();
  return {ErrorCode::kInvalidArgument,
          s.started ? "each servo needs a finite angle" : "the servos have not been started"};
}

FrameFault ServoRig::try_send(std::span<const double> angles) {
  State& s = *state_;
  if (s.fault || s.board_lost) return FrameFault::kBusLost;
  if (!s.started || angles.size() != s.angles.size() ||
      !std::ranges::all_of(angles, [](double angle) { return std::isfinite(angle); })) {
    return FrameFault::kRefused;
  }

  const double seconds = s.await_frame();
  const bool was_well = !alarmed();
  if (!s.latch(s.watch->listen(s.angles, s.last_sent))) return FrameFault::kBusLost;
  bool outside = false;
  s.arrived = true;
  for (std::size_t i = 0; i < s.targets.size(); ++i) {
    const std::size_t servo = s.servo_of[i];
    const auto [lower, upper] = s.calibration.servos[servo].limits;
    const double angle = std::clamp(angles[servo], lower, upper);
    outside = outside || angle != angles[servo];
    const int goal = s.gates[servo].tick_for(angle);
    s.next_ticks[servo] = s.gates[servo].step(s.targets[i].tick, goal, seconds);
    s.next_angles[servo] = s.gates[servo].angle_of(s.next_ticks[servo]);
    s.arrived = s.arrived && s.next_ticks[servo] == goal;
  }
  if (s.collides(s.next_angles)) {
    s.arrived = false;
    return FrameFault::kCollision;
  }
  for (std::size_t i = 0; i < s.targets.size(); ++i) s.aim(i, s.next_ticks[s.servo_of[i]]);
  if (s.entangled) s.entangled = s.checker->set_clearance(0, s.angles);
  ++s.counts.frames;
  if (outside || !s.arrived) ++s.counts.limited_frames;
  const auto query = s.bus->can_read() ? s.watch->next_query(s.last_sent) : std::nullopt;
  if (!s.latch(s.driver->move(s.targets, s.period, query))) return FrameFault::kBusLost;
  if (!was_well || !s.watch->alarm()) return FrameFault::kNone;
  s.board_lost = device_of(s.calibration.controller.protocol).pulses;
  return s.board_lost ? FrameFault::kBusLost : FrameFault::kAlarm;
}

Result<void> ServoRig::confirm() {
  State& s = *state_;
  if (auto sound = s.check_bus(); !sound) return sound;
  if (!s.started || !s.bus->can_read()) return {};
  s.clock->sleep_until(std::max(s.next_due, s.watch->wire_free()));
  const auto& [controller, servos, robot] = s.calibration;
  for (std::size_t i = 0; i < (device_of(controller.protocol).pulses ? 1 : servos.size()); ++i) {
    const Result<bool> there = s.driver->answers(servos[i].channel);
    if (!there) return s.latch(failure(there.error()));
    if (!*there) return s.unwell(i, {detail::Symptom::kSilent});
  }
  return {};
}

Result<void> ServoRig::release() {
  state_->started = false;
  state_->clock->sleep_until(state_->watch->wire_free());
  return state_->latch(state_->driver->switch_off(state_->targets));
}

std::span<const double> ServoRig::angles() const noexcept { return state_->angles; }
bool ServoRig::arrived() const noexcept { return state_->arrived; }
bool ServoRig::alarmed() const noexcept {
  return !state_->fault && !state_->board_lost && state_->watch->alarm();
}
double ServoRig::period() const noexcept { return state_->period; }
const Calibration& ServoRig::calibration() const noexcept { return state_->calibration; }
const RigCounts& ServoRig::counts() const noexcept { return state_->counts; }

}  // namespace tarsus
