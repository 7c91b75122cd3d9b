#include <memory>
#include <optional>
#include <utility>

#include "exported.hpp"
#include "port.hpp"
#include "posing.hpp"
#include "tarsus/legs/readings.hpp"
#include "tarsus/servo/rig.hpp"

// What `robot drive` does on a desktop, a frame at a time.

namespace tarsus::firmware {
namespace {

/// Radians a second, as ServoRig::ramp_to goes.
constexpr double kGlideSpeed = 60 * kDegree;

static_assert(kMostLegs <= kMaxLegs);

WalkCommand walk_command(const Command& command) {
  return {.forward = command.forward,
          .sideways = command.sideways,
          .turn = command.turn,
          .roll = command.roll,
          .pitch = command.pitch,
          .sit = command.sit,
          .yaw = command.yaw,
          .shift = to_vec3(command.shift)};
}

WalkSensors walk_sensors(const Sensors& sensors) {
  WalkSensors read;
  if (sensors.has_tilt) read.tilt = {sensors.roll, sensors.pitch};
  if (sensors.has_contacts) read.contacts = sensors.contacts;
  return read;
}

}  // namespace

struct Robot::State {
  Result<void> build(Port& port, const Settings& settings) {
    Result<tarsus::Robot> made = tarsus::Robot::create(exported_robot());
    if (!made) return failure(made.error());
    Calibration calibration = exported_calibration();
    const auto guess = std::ranges::find(calibration.servos, false, &Servo::measured);
    if (guess != calibration.servos.end() && !settings.uncalibrated) {
      return failure(ErrorCode::kBadInput,
                     guess->joint +
                         " is not measured, and a guess can drive a leg into the body. Run 'tarsus "
                         "robot calibrate' and export again or, with the horns off, set "
                         "Settings::uncalibrated");
    }
    calibration.robot = *made;
    link.emplace(port, calibration.controller.protocol != ServoProtocol::kPca9685);
    if (!link->set_baud(calibration.controller.baud)) {
      return failure(ErrorCode::kIo,
                     "the port does not take " + std::to_string(calibration.controller.baud));
    }
    gaits = exported_gaits();
    // The walker would copy a long name.
    for (Gait& gait : gaits) gait_names.push_back(std::exchange(gait.name, {}));
    WalkerOptions options{.start_seated = true};
    if (settings.step_height != 0) options.step_height = settings.step_height;
    Result<Walker> walking = Walker::create(*made, gaits.front(), std::move(options));
    if (!walking) return failure(walking.error());
    walker = std::move(*walking);
    follower.emplace(*made);
    Result<ServoRig> servos = ServoRig::create(std::move(calibration), *link, *link);
    if (!servos) return failure(servos.error());
    rig = std::move(*servos);
    if (const Result<bool> started = rig->start(); !started) {
      if (started.error().code() != ErrorCode::kIo) return failure(started.error());
      return failure(ErrorCode::kIo,
                     started.error().message() +
                         ". Check the wiring, and that the port is one for " +
                         std::string(name_of(rig->calibration().controller.protocol)));
    }
    goal = walker->state().angles;
    glide.assign(rig->angles().begin(), rig->angles().end());
    return {};
  }

  [[nodiscard]] const tarsus::Robot& robot() const { return *rig->calibration().robot; }

  /// All joints arrive together.
  void glide_on() {
    double farthest = 0;
    for (std::size_t i = 0; i < goal.size(); ++i)
      farthest = std::max(farthest, std::abs(goal[i] - glide[i]));
    const double most = kGlideSpeed * rig->period();
    is_gliding = farthest > most || !rig->arrived();
    for (std::size_t i = 0; i < goal.size(); ++i)
      glide[i] = farthest > most ? glide[i] + (goal[i] - glide[i]) * most / farthest : goal[i];
  }

  /// Returns false if the pose is refused.
  bool pose_on(const Pose& pose) {
    const std::span<const double> angles = follower->follow(walker->state(), pose, rig->period());
    if (angles.empty()) return false;
    // On rough ground the walker does not stand as a pose begins.
    if (!is_posed) start_glide();
    std::ranges::copy(angles, goal.begin());
    is_posed = true;
    return true;
  }

  void walk_on(const WalkCommand& command, const WalkSensors& sensors) {
    if (is_posed) {
      // If the way back is refused, the glide takes it.
      if (!follower->is_home() && pose_on({})) return;
      follower->go_home();
      is_posed = false;
      start_glide();
    } else {
      walker->tick(command, sensors, rig->period());
    }
    std::ranges::copy(walker->state().angles, goal.begin());
  }

  void start_glide() {
    std::ranges::copy(rig->angles(), glide.begin());
    is_gliding = true;
  }

  Fault send() {
    if (is_gliding) glide_on();
    const FrameFault outcome = rig->try_send(is_gliding ? glide : goal);
    if (outcome != FrameFault::kNone) frame_fault = outcome;
    if (outcome == FrameFault::kRefused) return Fault::kNotStarted;
    if (outcome == FrameFault::kBusLost) return Fault::kPort;
    if (outcome == FrameFault::kCollision) start_glide();
    if (rig->alarmed()) return Fault::kServo;
    return outcome == FrameFault::kCollision ? Fault::kCollision : Fault::kNone;
  }

  std::optional<PortLink> link;
  std::vector<Gait> gaits;
  std::vector<std::string> gait_names;
  std::optional<Walker> walker;
  std::optional<PoseFollower> follower;
  std::optional<ServoRig> rig;
  bool is_started = false;
  HeldReadings readings;
  std::vector<double> goal;
  /// While the servos are not where the walker or the pose has them, they go there slowly.
  std::vector<double> glide;
  bool is_gliding = true;
  bool is_posed = false;
  /// Whether the last tick wanted a pose, and the walker was not yet at rest.
  bool awaits_rest = false;
  FrameFault frame_fault = FrameFault::kNone;
  std::string message;
};

Robot::~Robot() { delete state_; }  // NOLINT(cppcoreguidelines-owning-memory)

bool Robot::begin(Port& port, const Settings& settings) {
  delete state_;       // NOLINT(cppcoreguidelines-owning-memory)
  state_ = new State;  // NOLINT(cppcoreguidelines-owning-memory)
  const Result<void> built = state_->build(port, settings);
  state_->is_started = built.has_value();
  if (!built) state_->message = built.error().message();
  return report(built ? Fault::kNone : Fault::kNotStarted);
}

bool Robot::tick(const Command& command, const Sensors& sensors) {
  if (state_ == nullptr || !state_->is_started) return report(Fault::kNotStarted);
  State& s = *state_;
  s.awaits_rest = false;
  s.readings.take(walk_sensors(sensors), s.rig->period());
  WalkCommand wanted = s.rig->alarmed() ? WalkCommand{.sit = true} : walk_command(command);
  if (s.readings.has_lost_one()) wanted.forward = wanted.sideways = wanted.turn = 0;
  if (!s.is_gliding) s.walk_on(wanted, s.readings.held());
  const Fault sent = s.send();
  if (sent != Fault::kNone) return report(sent);
  if (s.readings.has_lost_one()) return report(Fault::kSensor);
  return report(s.walker->state().at_brink ? Fault::kBrink : Fault::kNone);
}

bool Robot::tick(const Pose& pose) {
  if (state_ == nullptr || !state_->is_started || state_->rig->alarmed()) return tick(Command{});
  State& s = *state_;
  if (!s.is_posed && !s.is_gliding) s.walk_on({}, {});
  const WalkState& walk = s.walker->state();
  s.awaits_rest = s.is_gliding || !walk.at_rest || walk.seated;
  const bool is_refused = !s.awaits_rest && !s.pose_on(pose);
  const Fault sent = s.send();
  return report(sent == Fault::kNone && is_refused ? Fault::kPose : sent);
}

bool Robot::set_gait(const char* name) {
  if (state_ == nullptr || !state_->is_started) return report(Fault::kNotStarted);
  // Only gaits that the walker takes are exported, so this makes no message.
  const std::vector<std::string>& names = state_->gait_names;
  const auto found = std::ranges::find(names, std::string_view(name));
  const bool is_set =
      found != names.end() && state_->walker->set_gait(state_->gaits[found - names.begin()]);
  return report(is_set ? Fault::kNone : Fault::kBadRequest);
}

bool Robot::release() {
  if (state_ == nullptr || !state_->is_started) return report(Fault::kNotStarted);
  state_->is_started = false;
  state_->message.clear();
  state_->frame_fault = FrameFault::kBusLost;
  return report(state_->rig->release() ? Fault::kNone : Fault::kPort);
}

const char* Robot::message() {
  if (fault_ == Fault::kNone) return "";
  if (fault_ == Fault::kSensor) return "a sensor has fallen silent, so the robot stands";
  if (fault_ == Fault::kBrink) return "a foot found no ground, so the robot goes no farther";
  if (fault_ == Fault::kNotStarted) {
    return state_ == nullptr || state_->message.empty() ? "the servos have not been started"
                                                        : state_->message.c_str();
  }
  std::string& text = state_->message;
  if (fault_ == Fault::kBadRequest) {
    text = "the robot's gaits are";
    for (const std::string& name : state_->gait_names) text += " '" + name + "'";
  } else if (fault_ == Fault::kPose) {
    text = state_->follower->refusal();
  } else {
    const bool is_alarm = fault_ == Fault::kServo;
    text = state_->rig->explain(is_alarm ? FrameFault::kAlarm : state_->frame_fault).message();
  }
  return text.c_str();
}

bool Robot::is_built() const { return state_ != nullptr && !state_->goal.empty(); }

bool Robot::at_rest() const {
  if (!is_built()) return true;
  const State& s = *state_;
  return !s.is_gliding && !s.awaits_rest && s.rig->arrived() && s.walker->state().at_rest &&
         (!s.is_posed || s.follower->has_arrived());
}

Odometry Robot::odometry() const {
  if (!is_built()) return {};
  const WalkState& walk = state_->walker->state();
  const Vec3d forward = state_->robot().forward();
  const Vec3d place = walk.body.translation;
  const Vec3d facing = rotate(walk.body.rotation, forward);
  return {static_cast<float>(dot(forward, place)), static_cast<float>(cross(forward, place).z),
          static_cast<float>(atan2(cross(forward, facing).z, dot(forward, facing))),
          static_cast<float>(walk.distance), walk.heading_known};
}

float Robot::period() const { return is_built() ? static_cast<float>(state_->rig->period()) : 0; }

float Robot::speed_share() const {
  return is_built() ? static_cast<float>(state_->walker->state().speed_share) : 0;
}

float Robot::posture_share() const {
  return is_built() ? static_cast<float>(state_->walker->state().posture_share) : 0;
}

size_t Robot::leg_count() const { return is_built() ? state_->robot().legs().size() : 0; }
size_t Robot::joint_count() const { return is_built() ? state_->goal.size() : 0; }

const char* Robot::leg_name(size_t leg) const {
  return leg < leg_count() ? state_->robot().legs()[leg].name.c_str() : "";
}

const char* Robot::joint_name(size_t joint) const {
  return joint < joint_count() ? state_->robot().joints()[joint].name.c_str() : "";
}

float Robot::goal(size_t joint) const {
  return joint < joint_count() ? static_cast<float>(state_->goal[joint]) : 0;
}

float Robot::angle(size_t joint) const {
  return joint < joint_count() ? static_cast<float>(state_->rig->angles()[joint]) : 0;
}

float Robot::value(size_t joint) const {
  if (joint >= joint_count()) return 0;
  return static_cast<float>(state_->rig->calibration().servos[joint].value_at(angle(joint)));
}

int Robot::channel(size_t joint) const {
  return joint < joint_count() ? state_->rig->calibration().servos[joint].channel : 0;
}

}  // namespace tarsus::firmware
