#pragma once

#include <deque>

#include "servo/hardware.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/legs/design.hpp"
#include "tarsus/servo/rig.hpp"
#include "tarsus/teleop/input.hpp"

namespace tarsus::test {

inline constexpr std::array kProtocols{ServoProtocol::kSsc32,   ServoProtocol::kMaestro,
                                       ServoProtocol::kPca9685, ServoProtocol::kDynamixel,
                                       ServoProtocol::kLx16a,   ServoProtocol::kFeetech};
inline constexpr std::array kBusServos{ServoProtocol::kDynamixel, ServoProtocol::kLx16a,
                                       ServoProtocol::kFeetech};

/// From the data sheets: the value at the middle of the travel, and the values in a degree.
struct Scale {
  double middle;
  double per_degree;
  bool bus;
};

inline Scale scale_of(ServoProtocol protocol) {
  if (protocol == ServoProtocol::kLx16a) return {500, 1000 / 240.0, true};
  if (protocol == ServoProtocol::kDynamixel || protocol == ServoProtocol::kFeetech) {
    return {2048, 4096 / 360.0, true};
  }
  return {1500, 2000 / 180.0, false};
}

template <class T>
std::string error_of(const Result<T>& result) {
  return result ? "" : result.error().message();
}

inline const Robot& hexapod_robot() {
  static const Robot robot = *build_robot(*robot_preset("hexapod"));
  return robot;
}

/// Servos that are true to their data sheets, each limited to 40 degrees either way at 200 a
/// second.
inline Calibration plain_servos(ServoProtocol protocol, std::initializer_list<int> channels) {
  const Scale scale = scale_of(protocol);
  Calibration calibration{default_controller(protocol)};
  if (protocol == ServoProtocol::kPca9685) calibration.controller.boards.push_back({0x41});
  for (const int channel : channels) {
    calibration.servos.push_back(
        {.joint = "joint" + std::to_string(channel),
         .channel = channel,
         .points = {{scale.middle, 0}, {scale.middle + scale.per_degree, kDegree}},
         .limits = {-40 * kDegree, 40 * kDegree},
         .max_speed = 200 * kDegree});
  }
  return calibration;
}

/// A rig on stand-in hardware, in simulated time. Bus servos lie limp at their middles.
struct Bench {
  explicit Bench(const Calibration& calibration)
      : scale(scale_of(calibration.controller.protocol)),
        hardware(calibration.controller.protocol, clock),
        rig(ServoRig::create(calibration, hardware, clock).value()) {
    for (const Servo& servo : calibration.servos) {
      if (scale.bus) hardware.plug(servo.channel, static_cast<int>(scale.middle));
    }
  }

  [[nodiscard]] double degrees(double value) const {
    return (value - scale.middle) / scale.per_degree;
  }

  Scale scale;
  SimulatedClock clock;
  Hardware hardware;
  ServoRig rig;
};

/// Bytes that arrive at set times, and end at another.
class ScriptedInput final : public ControlInput {
 public:
  ScriptedInput(ServoClock& clock, double end) : clock_(&clock), end_(end) {}

  /// In order of time.
  void at(double time, const std::string& bytes) {
    for (const char byte : bytes) script_.emplace_back(time, static_cast<std::byte>(byte));
  }

  std::optional<std::size_t> read(std::span<std::byte> bytes) override {
    if (script_.empty() && clock_->now() >= end_) return std::nullopt;
    // Few at a time, so that events and lines are split.
    std::size_t count = 0;
    while (count < std::min<std::size_t>(bytes.size(), 5) && !script_.empty() &&
           script_.front().first <= clock_->now()) {
      bytes[count++] = script_.front().second;
      script_.pop_front();
    }
    return count;
  }

 private:
  ServoClock* clock_;
  double end_;
  std::deque<std::pair<double, std::byte>> script_;
};

}  // namespace tarsus::test
