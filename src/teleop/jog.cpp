#include "teleop/jog.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tarsus/core/messages.hpp"
#include "tarsus/servo/device.hpp"

namespace tarsus::detail {
namespace {

/// Faster than a held key asks for, so that the servo stops when the key is let go.
constexpr double kJogSpeed = 90 * kDegree;
constexpr double kFineJog = 0.25 * kDegree;
constexpr double kCoarseJog = 2 * kDegree;
constexpr double kKeyPollSeconds = 0.02;

std::optional<JogAnswer::Kind> answer_in(char key) {
  if (key == '\n') return JogAnswer::Kind::kAccept;
  if (key == 'n' || key == '\t') return JogAnswer::Kind::kSkip;
  if (key == 'u') return JogAnswer::Kind::kUndo;
  if (key == 'q' || key == KeyReader::kEndOfFile) return JogAnswer::Kind::kQuit;
  return std::nullopt;
}

void edit_number(char key, std::string& typed) {
  const bool numeric = (key >= '0' && key <= '9') || key == '-' || key == '.' || key == ',';
  if (numeric && typed.size() < 8) typed += key == ',' ? '.' : key;
  if ((key == '\b' || key == 0x7F) && !typed.empty()) typed.pop_back();
}

}  // namespace

std::optional<char> Jog::next_key() {
  if (stop_ && stop_()) return 'q';
  for (std::byte byte{};;) {
    const std::optional<std::size_t> count = keys_->read({&byte, 1});
    if (!count) return 'q';
    if (*count == 0) return std::nullopt;
    if (const auto key = reader_.take(std::to_integer<unsigned char>(byte))) return key;
  }
}

JogAnswer::Kind Jog::confirm() {
  for (;;) {
    const std::optional<char> key = next_key();
    if (!key) clock_->sleep_until(clock_->now() + kKeyPollSeconds);
    const std::optional<JogAnswer::Kind> answer = answer_in(key.value_or(0));
    if (answer && answer != JogAnswer::Kind::kUndo) return *answer;
  }
}

Result<void> Jog::attach(const Servo& servo, const ServoController& controller, double value) {
  const ServoDevice& device = device_of(controller.protocol);
  Servo free{.joint = servo.joint,
             .channel = servo.channel,
             .points = {{device.middle, 0}, {device.middle + 1, device.radians_per_value}},
             .max_speed = kJogSpeed};
  Calibration alone{controller, {free}};
  alone.controller.rate = std::min(controller.rate.value_or(50), 50.0);
  const Result<ValueRange> range = stored_range(alone, servo.channel, *bus_, *clock_);
  if (!range) return failure(range.error().at(servo.joint));
  free.limits = travel_within(free, *range);
  free.park = std::clamp(free.angle_at(value), free.limits.lower, free.limits.upper);
  alone.servos = {free};

  Result<ServoRig> rig = ServoRig::create(std::move(alone), *bus_, *clock_);
  if (!rig) return failure(rig.error());
  rig_ = std::move(*rig);
  if (const auto started = rig_->start(stop_); !started) return failure(started.error());
  unit_ = degree_of(servo);
  goal_ = rig_->angles().front();
  return {};
}

void Jog::nudge(char key) {
  const double step = (int{key == 'd'} - int{key == 'a'}) * kFineJog +
                      (int{key == 'w'} - int{key == 's'}) * kCoarseJog;
  goal_ = std::clamp(goal_ + step, stand_in().limits.lower, stand_in().limits.upper);
}

Result<JogAnswer> Jog::accept(const std::string& typed) {
  JogAnswer answer{JogAnswer::Kind::kAccept};
  do {
    if (stop_ && stop_()) return JogAnswer{};
    if (const auto sent = rig_->send({&goal_, 1}); !sent) return failure(sent.error());
  } while (!rig_->arrived());
  answer.value = std::round(stand_in().value_at(rig_->angles().front()) * 100) / 100;
  if (!typed.empty()) answer.angle = *parse_angle(typed) * unit_;
  return answer;
}

Result<JogAnswer> Jog::ask() {
  const bool pulses = device_of(rig_->calibration().controller.protocol).pulses;
  std::string typed;
  for (std::string shown;;) {
    while (const std::optional<char> key = next_key()) {
      nudge(*key);
      edit_number(*key, typed);
      const std::optional<JogAnswer::Kind> kind = answer_in(*key);
      if (!kind) continue;
      if (kind != JogAnswer::Kind::kAccept) return JogAnswer{*kind};
      if (typed.empty() || parse_angle(typed)) return accept(typed);
      dialogue_->say("'" + std::exchange(typed, "") + "' is not a number.");
    }
    if (const auto sent = rig_->send({&goal_, 1}); !sent) return failure(sent.error());
    const bool at_end = goal_ == stand_in().limits.lower || goal_ == stand_in().limits.upper;
    const std::string line = decimals(stand_in().value_at(rig_->angles().front()), 1) +
                             (pulses ? " us" : "") + (at_end ? " (the end of the range)" : "") +
                             (typed.empty() ? "" : "   measured: " + typed);
    if (line != std::exchange(shown, line)) dialogue_->show(line);
  }
}

Result<void> Jog::ease_to(double value) {
  goal_ = std::clamp(stand_in().angle_at(value), stand_in().limits.lower, stand_in().limits.upper);
  return rig_->ramp_to({&goal_, 1}, stop_).map([](bool /*finished*/) {});
}

}  // namespace tarsus::detail
