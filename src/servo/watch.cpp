#include "servo/watch.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "servo/devices.hpp"
#include "tarsus/core/messages.hpp"

namespace tarsus::detail {
namespace {

// Short of a servo's own limits, at which it may go limp, so that there is time to sit down.
constexpr double kHeatMargin = 5;
constexpr double kVoltageMargin = 0.2;

/// Feetech's own protection begins at this load, after 2 s.
constexpr double kHeavyLoad = 0.8;
constexpr double kOverloadSeconds = 1;
/// A sound servo is no further behind than so many seconds and, on top of that, degrees.
constexpr double kMostLag = 0.15;
constexpr double kMostStray = 10;
constexpr double kAstraySeconds = 0.5;
/// One reading may be a glitch, or the dip of a surge.
constexpr int kLeastBadReadings = 3;
/// For symptoms that take turns.
constexpr double kUnwellSeconds = 2;
/// Until the packets that switched the servos on have left the wire.
constexpr double kFirstQueryDelay = 0.1;

}  // namespace

Diagnosis diagnose(const ServoHealth& health, const ServoRatings& ratings) noexcept {
  if (health.celsius && ratings.celsius > 0 && *health.celsius >= ratings.celsius - kHeatMargin) {
    return {Symptom::kHot, *health.celsius, ratings.celsius};
  }
  if (health.volts && ratings.least_volts > 0 &&
      *health.volts < ratings.least_volts + kVoltageMargin - 1e-9) {
    return {Symptom::kLowVoltage, *health.volts, ratings.least_volts};
  }
  if (health.volts && ratings.most_volts > 0 && *health.volts > ratings.most_volts) {
    return {Symptom::kHighVoltage, *health.volts, ratings.most_volts};
  }
  if (health.fault != nullptr) return {.symptom = Symptom::kOwnFault, .fault = health.fault};
  return {};
}

std::string diagnosis_text(const Diagnosis& diagnosis, const Servo& servo) {
  const std::string id = "id " + std::to_string(servo.channel);
  const std::string measured = decimals(diagnosis.measured, 1);
  const std::string limit = decimals(diagnosis.limit, 1);
  switch (diagnosis.symptom) {
    case Symptom::kOwnFault:
      return id + " reports " + diagnosis.fault;
    case Symptom::kHot:
      return id + " is too hot: its temperature is " + measured + " C, and its limit " + limit +
             " C. Let it cool";
    case Symptom::kLowVoltage:
      return id + " has too low a voltage: " + measured + " V, and its limit is " + limit +
             " V. Charge the battery, or check the supply";
    case Symptom::kHighVoltage:
      return id + " has too high a voltage: " + measured + " V, and its limit is " + limit + " V";
    case Symptom::kOverload:
      return id + " is overloaded, at " + decimals(100 * diagnosis.measured, 0) +
             " % of its full drive. Free the leg, or lighten the robot";
    case Symptom::kAstray:
      return id + " is at " + angle_text(servo, diagnosis.measured) + " and not at " +
             angle_text(servo, diagnosis.limit) + ": it is blocked, overloaded or limp";
    default:
      return id + " has stopped answering. Check its power and its cable";
  }
}

ServoWatch::ServoWatch(const Calibration& calibration, std::span<const ServoGate> gates,
                       ServoDriver& driver)
    : servos_(calibration.servos),
      gates_(gates),
      driver_(&driver),
      watched_(gates.size()),
      wire_time_(watched_frame_seconds(calibration)) {
  // A board tells only that it is there. Where a query delays the next frame, few should.
  const bool board = device_of(calibration.controller.protocol).pulses;
  interval_ = board ? 0.25 : wire_time_ * frame_rate(calibration) > 1 ? 0.1 : 0.01;
  patience_ = board ? 0.5 : 0.1 + wire_time_;
}

void ServoWatch::restart(std::span<const double> angles, Instant now) noexcept {
  for (std::size_t i = 0; i < watched_.size(); ++i) watched_[i].trailing = angles[i];
  listened_ = now;
  asked_ = now + kFirstQueryDelay;
  part_ = 0;
  symptom_ = Symptom::kNone;
  health_ = {};
  waiting_ = false;
  alarm_.reset();
}

Diagnosis ServoWatch::diagnose_strain(double goal) const noexcept {
  const Servo& servo = servos_[servo_];
  const double trailing = watched_[servo_].trailing;
  // Speed takes drive too.
  const bool slow = std::abs(goal - trailing) < servo.max_speed * kMostLag / 2;
  if (slow && health_.load >= kHeavyLoad) return {Symptom::kOverload, health_.load, kHeavyLoad};
  if (!health_.tick) return {};
  const double angle = gates_[servo_].angle_of(*health_.tick);
  const double stray = std::max(std::min(goal, trailing) - angle, angle - std::max(goal, trailing));
  if (stray > kMostStray * degree_of(servo)) return {Symptom::kAstray, angle, goal};
  return {};
}

void ServoWatch::conclude(Diagnosis diagnosis, Instant now) noexcept {
  part_ = 0;
  health_ = {};
  if (symptom_ == Symptom::kNone) bad_since_ = now;
  repeats_ = std::exchange(symptom_, diagnosis.symptom) == diagnosis.symptom ? repeats_ + 1 : 1;
  if (diagnosis.symptom == Symptom::kNone) {
    servo_ = (servo_ + 1) % servos_.size();
    repeats_ = 0;
    return;
  }
  const double lasting = diagnosis.symptom == Symptom::kOverload ? kOverloadSeconds
                         : diagnosis.symptom == Symptom::kAstray ? kAstraySeconds
                                                                 : 0;
  if (now - bad_since_ >= (repeats_ >= kLeastBadReadings ? lasting : kUnwellSeconds)) {
    alarm_ = {servo_, diagnosis};
  }
}

Result<void> ServoWatch::listen(std::span<const double> angles, Instant now) {
  const auto seconds = static_cast<double>(now - listened_);
  listened_ = now;
  for (std::size_t i = 0; i < watched_.size(); ++i) {
    watched_[i].trailing += (angles[i] - watched_[i].trailing) * seconds / (kMostLag + seconds);
  }
  if (!waiting_) return {};
  const Result<bool> heard = driver_->hear({servos_[servo_].channel, part_}, health_);
  if (!heard) return failure(heard.error());
  if (!*heard && now - asked_ < patience_) return {};
  waiting_ = false;
  if (!*heard) {
    conclude({Symptom::kSilent}, now);
  } else if (++part_ == driver_->health_parts()) {
    const Diagnosis found = diagnose(health_, watched_[servo_].ratings);
    conclude(found.symptom == Symptom::kNone ? diagnose_strain(angles[servo_]) : found, now);
  }
  return {};
}

std::optional<HealthQuery> ServoWatch::next_query(Instant now) noexcept {
  if (waiting_ || alarm_ || driver_->health_parts() == 0 || now - asked_ < interval_) return {};
  waiting_ = true;
  asked_ = now;
  wire_free_ = now + wire_time_;
  return HealthQuery{servos_[servo_].channel, part_};
}

}  // namespace tarsus::detail
