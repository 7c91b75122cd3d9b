#include "tarsus/servo/calibration.hpp"

#include <algorithm>
#include <cmath>

#include "servo/devices.hpp"
#include "servo/gate.hpp"
#include "tarsus/core/messages.hpp"

namespace tarsus {
namespace {

constexpr double kUsualRate = 50;
constexpr double kLeastRate = 5;
constexpr double kGreatestRate = 500;
/// The rest of the wire's time is left for a frame that is late.
constexpr double kMostWireLoad = 0.85;
constexpr double kBitsPerByte = 10;
/// A servo takes up to half a millisecond to begin its reply.
constexpr double kReplyDelay = 0.001;

tl::unexpected<Error> miscalibrated(std::string cause) {
  return failure(ErrorCode::kBadInput, std::move(cause));
}

std::string range_text(ValueRange range) {
  return detail::decimals(range.lowest, 2) + " to " + detail::decimals(range.highest, 2);
}

/// Reads the line through the points from one of their members to the other.
double along_points(const std::vector<ServoPoint>& points, double ServoPoint::* from,
                    double ServoPoint::* to, double at) noexcept {
  std::size_t next = 1;
  while (next + 1 < points.size() && points[next].*from < at) ++next;
  const ServoPoint& a = points[next - 1];
  const ServoPoint& b = points[next];
  return a.*to + (at - a.*from) / (b.*from - a.*from) * (b.*to - a.*to);
}

double frame_bits(const Calibration& calibration) noexcept {
  const ServoDevice& device = device_of(calibration.controller.protocol);
  return kBitsPerByte * static_cast<double>(device.bytes_per_frame +
                                            device.bytes_per_servo * calibration.servos.size());
}

double fastest_rate(const Calibration& calibration) noexcept {
  return std::floor(kMostWireLoad * calibration.controller.baud / frame_bits(calibration));
}

Result<void> validate_boards(const std::vector<PwmBoard>& boards) {
  if (boards.empty()) return miscalibrated("a pca9685 needs at least one board");
  for (const PwmBoard& board : boards) {
    // Every board answers to 0x70 after power-up, and I2C reserves those from 0x78.
    if (board.address < 0x40 || board.address > 0x77 || board.address == 0x70) {
      return miscalibrated("a board's address is from 0x40 to 0x77, and not 0x70");
    }
    if (std::ranges::count(boards, board.address, &PwmBoard::address) > 1) {
      return miscalibrated("two boards have the address 0x" + detail::hex_byte(board.address));
    }
    if (!(board.clock >= 20e6 && board.clock <= 30e6)) {
      return miscalibrated("a board's clock is from 20 to 30 MHz");
    }
  }
  return {};
}

Result<void> validate_curve(const Servo& servo) {
  if (servo.direction != 1 && servo.direction != -1) return miscalibrated("direction is 1 or -1");
  if (!std::isfinite(servo.zero)) return miscalibrated("its zero is not a number");
  if (servo.points.size() < 2) return miscalibrated("it needs two points or more");
  for (std::size_t i = 1; i < servo.points.size(); ++i) {
    const double more_value = servo.points[i].value - servo.points[i - 1].value;
    const double more_angle = servo.points[i].angle - servo.points[i - 1].angle;
    if (!(more_value > 0 && more_angle > 0 && std::isfinite(more_value + more_angle))) {
      return miscalibrated("value and angle must both rise from point " + std::to_string(i) +
                           " to the next; for a servo that turns the other way, direction is -1");
    }
  }
  return {};
}

Result<void> validate_limits(const Servo& servo, ValueRange range) {
  const auto [lower, upper] = servo.limits;
  if (!(lower < upper && std::isfinite(upper - lower))) {
    return miscalibrated("its limits must be two finite angles, the lower first");
  }
  // Allows for a file's rounding. The gate keeps to the range regardless.
  const double slack = degree_of(servo) / 100;
  const JointRange travel = travel_within(servo, range);
  if (lower < travel.lower - slack || upper > travel.upper + slack) {
    return miscalibrated("its limits must lie between " + detail::angle_text(servo, travel.lower) +
                         " and " + detail::angle_text(servo, travel.upper) +
                         ", which is as far as the controller's range of " + range_text(range) +
                         " takes it");
  }
  if (!(servo.park >= lower && servo.park <= upper)) {
    return miscalibrated("it parks outside its limits");
  }
  if (!(servo.max_speed > 0 && std::isfinite(servo.max_speed))) {
    return miscalibrated("it needs a top speed of more than 0");
  }
  return {};
}

Result<void> validate_rate(const Calibration& calibration) {
  const double rate = frame_rate(calibration);
  if (rate > fastest_rate(calibration)) {
    return miscalibrated(std::to_string(calibration.controller.baud) + " baud carries only " +
                         detail::decimals(fastest_rate(calibration), 1) + " frames a second for " +
                         std::to_string(calibration.servos.size()) + " servos, not " +
                         detail::decimals(rate, 1) +
                         ". Raise the baud rate, here and on the device");
  }
  for (const Servo& servo : calibration.servos) {
    const double least = detail::ServoGate(servo, calibration.controller).coarsest_tick() * rate;
    if (servo.max_speed < least * 1.001) {
      return miscalibrated(servo.joint + ": its top speed must be over " +
                           detail::angle_text(servo, least) +
                           "/s, which is one step of the device in each frame; or lower the rate");
    }
  }
  return {};
}

}  // namespace

double Servo::value_at(double angle) const noexcept {
  return along_points(points, &ServoPoint::angle, &ServoPoint::value, zero + direction * angle);
}

double Servo::angle_at(double value) const noexcept {
  return direction * (along_points(points, &ServoPoint::value, &ServoPoint::angle, value) - zero);
}

double detail::watched_frame_seconds(const Calibration& calibration) noexcept {
  const auto query =
      static_cast<double>(device_of(calibration.controller.protocol).bytes_per_query);
  return (frame_bits(calibration) + kBitsPerByte * query) / calibration.controller.baud +
         kReplyDelay;
}

double frame_rate(const Calibration& calibration) noexcept {
  const double watched = std::floor(1 / detail::watched_frame_seconds(calibration));
  return calibration.controller.rate.value_or(
      std::clamp(std::min(fastest_rate(calibration), watched), kLeastRate, kUsualRate));
}

Result<void> validate(const ServoController& controller) {
  const ServoDevice& device = device_of(controller.protocol);
  if (controller.baud <= 0) return miscalibrated("the baud rate must be more than 0");
  if (controller.rate && !(*controller.rate >= kLeastRate && *controller.rate <= kGreatestRate)) {
    return miscalibrated("the rate is from 5 to 500 frames a second");
  }
  const auto [lowest, highest] = controller.range;
  if (!(device.widest.lowest <= lowest && lowest < highest && highest <= device.widest.highest)) {
    return miscalibrated("the range must rise, and lie within " + range_text(device.widest));
  }
  if (controller.protocol == ServoProtocol::kPca9685) return validate_boards(controller.boards);
  if (!controller.boards.empty()) return miscalibrated("only a pca9685 has boards");
  return {};
}

Result<void> validate(const Servo& servo, const ServoController& controller) {
  if (auto valid = validate(controller); !valid) return valid;
  const int channels = device_of(controller.protocol).channels *
                       std::max(static_cast<int>(controller.boards.size()), 1);
  if (servo.channel < 0 || servo.channel >= channels) {
    return miscalibrated("there is no channel " + std::to_string(servo.channel) + ": this " +
                         std::string(name_of(controller.protocol)) + " has 0 to " +
                         std::to_string(channels - 1));
  }
  if (auto valid = validate_curve(servo); !valid) return valid;
  if (auto valid = validate_limits(servo, controller.range); !valid) return valid;
  if (detail::ServoGate(servo, controller).is_shut()) {
    return miscalibrated("its limits are less than one step of the device apart");
  }
  return {};
}

Result<void> validate(const Calibration& calibration) {
  if (auto valid = validate(calibration.controller); !valid) return valid;
  if (calibration.servos.empty()) return miscalibrated("there are no servos");
  if (calibration.robot && calibration.robot->joints().size() != calibration.servos.size()) {
    return miscalibrated("its robot needs a servo for each joint");
  }
  detail::Faults faults;
  for (const Servo& servo : calibration.servos) {
    const Servo& first = *std::ranges::find(calibration.servos, servo.channel, &Servo::channel);
    if (const auto valid = validate(servo, calibration.controller); !valid) {
      faults.add(servo.joint, valid.error().message());
    } else if (&first != &servo) {
      faults.add(servo.joint,
                 "channel " + std::to_string(servo.channel) + " is taken by " + first.joint);
    }
  }
  return faults.any() ? faults.result() : validate_rate(calibration);
}

}  // namespace tarsus
