#include <algorithm>
#include <cmath>
#include <vector>

#include "servo/devices.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/legs/collision.hpp"
#include "tarsus/servo/rig.hpp"

namespace tarsus {
namespace {

/// In degrees or millimetres.
constexpr double kCompressionAllowance = 0.25;
constexpr double kLongestPlay = 24 * 3600;

/// A clip as the servos get it: at even steps of its own time, the last of which is its end.
class EvenFrames {
 public:
  EvenFrames(std::span<const RobotFrame> frames, double step)
      : frames_(frames), step_(step), angles_(frames.front().angles), time_(frames.front().time) {}

  /// Moves to the next step, if there is one.
  bool advance() {
    const double end = frames_.back().time;
    if (time_ >= end) return false;
    time_ = frames_.front().time + static_cast<double>(++count_) * step_;
    if (time_ > end - 1e-6) time_ = end;
    while (frames_[next_].time < time_) ++next_;
    const RobotFrame& a = frames_[next_ - 1];
    const RobotFrame& b = frames_[next_];
    for (std::size_t i = 0; i < angles_.size(); ++i) {
      angles_[i] = std::lerp(a.angles[i], b.angles[i], (time_ - a.time) / (b.time - a.time));
    }
    return true;
  }

  [[nodiscard]] double time() const { return time_; }
  [[nodiscard]] std::span<const double> angles() const { return angles_; }

 private:
  std::span<const RobotFrame> frames_;
  double step_;
  std::vector<double> angles_;
  double time_;
  std::size_t count_ = 0;
  std::size_t next_ = 1;
};

std::string at_time(double seconds) { return " at " + detail::decimals(seconds, 3) + " s"; }

Result<void> check_shape(std::span<const RobotFrame> frames, std::size_t servos, double tempo) {
  if (frames.empty()) return failure(ErrorCode::kBadInput, "there are no frames");
  const auto finite = [](double number) { return std::isfinite(number); };
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const RobotFrame& frame = frames[i];
    const bool in_order = finite(frame.time) && (i == 0 || frame.time > frames[i - 1].time);
    if (!in_order || frame.angles.size() != servos || !std::ranges::all_of(frame.angles, finite)) {
      return failure(ErrorCode::kBadInput, "frame " + std::to_string(i) +
                                               " needs a later time than the one before, and " +
                                               std::to_string(servos) + " finite angles");
    }
  }
  if (!(tempo > 0 && finite(tempo))) {
    return failure(ErrorCode::kInvalidArgument, "the tempo must be more than 0");
  }
  if ((frames.back().time - frames.front().time) / tempo > kLongestPlay) {
    return failure(ErrorCode::kLimit, "the clip would play for more than a day");
  }
  return {};
}

void check_travel(const Servo& servo, std::size_t index, std::span<const RobotFrame> frames,
                  detail::Faults& faults) {
  const auto beyond = [&](const RobotFrame& frame) {
    const double angle = frame.angles[index];
    return std::max(servo.limits.lower - angle, angle - servo.limits.upper);
  };
  const RobotFrame& worst = *std::ranges::max_element(frames, {}, beyond);
  if (beyond(worst) <= kCompressionAllowance * degree_of(servo)) return;
  const double angle = worst.angles[index];
  const double limit = std::clamp(angle, servo.limits.lower, servo.limits.upper);
  faults.add("", servo.joint + " would be at " + detail::angle_text(servo, angle) +
                     at_time(worst.time) + ", " + detail::angle_text(servo, beyond(worst)) +
                     " past its servo's limit of " + detail::angle_text(servo, limit));
}

/// A servo that follows the clip as fast as it may.
struct Follower {
  double angle;
  double wanted;
  double most_lag = 0;
  double most_speed = 0;
  double time_of_most_speed = 0;
};

void check_speeds(const Calibration& calibration, std::span<const RobotFrame> frames, double tempo,
                  detail::Faults& faults) {
  const double period = 1 / frame_rate(calibration);
  std::vector<Follower> followers;
  for (const double angle : frames.front().angles) followers.push_back({angle, angle});
  for (EvenFrames even(frames, period * tempo); even.advance();) {
    for (std::size_t i = 0; i < followers.size(); ++i) {
      Follower& follower = followers[i];
      const double wanted = even.angles()[i];
      const double speed = std::abs(wanted - follower.wanted) / period;
      if (speed > follower.most_speed) {
        follower.most_speed = speed;
        follower.time_of_most_speed = even.time();
      }
      const double reach = calibration.servos[i].max_speed * period;
      follower.wanted = wanted;
      follower.angle += std::clamp(wanted - follower.angle, -reach, reach);
      follower.most_lag = std::max(follower.most_lag, std::abs(wanted - follower.angle));
    }
  }
  bool too_fast = false;
  for (std::size_t i = 0; i < followers.size(); ++i) {
    const Servo& servo = calibration.servos[i];
    const Follower& follower = followers[i];
    if (follower.most_lag <= kCompressionAllowance * degree_of(servo)) continue;
    too_fast = true;
    faults.add("", servo.joint + " would move at " +
                       detail::angle_text(servo, follower.most_speed) + "/s" +
                       at_time(follower.time_of_most_speed) + ", " +
                       detail::angle_text(servo, follower.most_speed - servo.max_speed) +
                       "/s over its servo's top speed of " +
                       detail::angle_text(servo, servo.max_speed) + "/s");
  }
  if (!too_fast) return;

  // From the clip's own frames: a slower tempo sees peaks that this one steps over.
  double fitting = tempo;
  for (std::size_t f = 1; f < frames.size(); ++f) {
    for (std::size_t i = 0; i < followers.size(); ++i) {
      const double way = std::abs(frames[f].angles[i] - frames[f - 1].angles[i]);
      const double reach = calibration.servos[i].max_speed * (frames[f].time - frames[f - 1].time);
      if (way * fitting > reach) fitting = reach / way;
    }
  }
  faults.add(
      "", "a tempo of " + detail::decimals(std::floor(fitting * 1e3) / 1e3, 3) + " is slow enough");
}

void check_collisions(const Robot& robot, std::span<const RobotFrame> frames,
                      detail::Faults& faults) {
  CollisionChecker checker(robot);
  const RobotFrame* before = frames.data();
  for (const RobotFrame& frame : frames) {
    if (const auto collision = checker.find_between(before->angles, frame.angles)) {
      faults.add("", link_names(robot, *collision) + " would collide" +
                         at_time(std::lerp(before->time, frame.time, collision->fraction)));
      return;
    }
    before = &frame;
  }
}

}  // namespace

Result<void> check_frames(const Calibration& calibration, std::span<const RobotFrame> frames,
                          double tempo) {
  if (auto valid = validate(calibration); !valid) return valid;
  if (auto valid = check_shape(frames, calibration.servos.size(), tempo); !valid) return valid;
  detail::Faults faults;
  for (std::size_t i = 0; i < calibration.servos.size(); ++i) {
    check_travel(calibration.servos[i], i, frames, faults);
  }
  if (calibration.robot) check_collisions(*calibration.robot, frames, faults);
  check_speeds(calibration, frames, tempo, faults);
  if (!faults.any()) return {};
  return failure(ErrorCode::kNoSolution, faults.result().error().message());
}

Result<Played> play_frames(ServoRig& rig, std::span<const RobotFrame> frames, double tempo,
                           StopRequest stop) {
  if (const auto fits = check_frames(rig.calibration(), frames, tempo); !fits) {
    return failure(fits.error());
  }
  const Result<bool> ramped = rig.ramp_to(frames.front().angles, stop);
  if (!ramped) return failure(ramped.error());
  Played played;
  if (!*ramped) return played;
  for (EvenFrames even(frames, rig.period() * tempo); even.advance() || !rig.arrived();) {
    if (stop && stop()) return played;
    if (const auto sent = rig.send(even.angles()); !sent) {
      return failure(sent.error().code(),
                     sent.error().message() + "; stopped" + at_time(played.seconds));
    }
    played.seconds = even.time() - frames.front().time;
  }
  played.finished = true;
  return played;
}

}  // namespace tarsus
