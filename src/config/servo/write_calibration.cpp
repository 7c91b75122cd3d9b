#include <array>
#include <cstdio>

#include "tarsus/config/calibration.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/core/units.hpp"

namespace tarsus {
namespace {

constexpr const char* kCalibrationLegend = R"(
# channel    on the controller, or the servo's id on a bus
# points     [value, the horn's angle there], two or more; a value is microseconds or a position
# direction  1 or -1, and
# zero       the horn's angle is zero + direction * the joint's angle
# limits     of the joint: nothing outside them is ever sent
# top_speed  nor anything faster
# park       the joint's angle when the servo is switched on, if it cannot tell where it is
# measured   false while the numbers are a guess
)";

std::string two_hex_digits(int byte) {
  std::array<char, 12> digits{};
  static_cast<void>(
      std::snprintf(digits.data(), digits.size(), "%02X", static_cast<unsigned>(byte)));
  return digits.data();
}

std::string quoted_joint(const std::string& name) {
  std::string text = "\"";
  for (const char letter : name) {
    const auto code = static_cast<unsigned char>(letter);
    const bool plain = code >= ' ' && code != 0x7F && letter != '"' && letter != '\\';
    text += plain ? std::string(1, letter) : "\\u00" + two_hex_digits(code);
  }
  return text + '"';
}

std::string controller_table(const ServoController& controller) {
  std::string text = "[controller]\nprotocol = \"" + std::string(name_of(controller.protocol)) +
                     "\"\nbaud = " + std::to_string(controller.baud) +
                     "  # as the device or the bus is set\nrange = [" +
                     detail::decimals(controller.range.lowest, 4) + ", " +
                     detail::decimals(controller.range.highest, 4) +
                     "]  # the values that it is set to allow\n";
  text += controller.rate ? "rate = " + detail::decimals(*controller.rate, 4) : "# rate = 50";
  text += "  # frames a second; by default 50, or as many as the wire carries\n";
  if (controller.boards.empty()) return text;
  text += "boards = [  # 16 channels each; a clock is in hertz\n";
  for (const PwmBoard& board : controller.boards) {
    text += "  { address = 0x" + two_hex_digits(board.address) +
            ", clock = " + detail::decimals(board.clock, 1) + " },\n";
  }
  return text + "]\n";
}

std::string servo_table(const Servo& servo) {
  const auto angle = [&](double value, const char* per = "") {
    return '"' + detail::decimals(value / (servo.prismatic ? 1e-3 : kDegree), 4) +
           (servo.prismatic ? "mm" : "deg") + per + '"';
  };
  const auto points = [&](const std::vector<ServoPoint>& list) {
    std::string text;
    for (const ServoPoint& point : list) {
      text += (text.empty() ? "[" : ", [") + detail::decimals(point.value, 4) + ", " +
              angle(point.angle) + "]";
    }
    return "[" + text + "]";
  };
  std::string text = "\n[[servo]]\n";
  const auto line = [&](const char* key, const std::string& value) {
    text += key + (" = " + value) + "\n";
  };
  line("joint", quoted_joint(servo.joint));
  line("channel", std::to_string(servo.channel));
  line("points", points(servo.points));
  line("direction", std::to_string(servo.direction));
  line("zero", angle(servo.zero));
  line("limits", "[" + angle(servo.limits.lower) + ", " + angle(servo.limits.upper) + "]");
  line("top_speed", angle(servo.max_speed, "/s"));
  line("park", angle(servo.park));
  if (!servo.measured) line("measured", "false");
  if (!servo.progress.empty()) {
    line("progress", points(servo.progress) + "  # `robot calibrate` goes on from these");
  }
  return text;
}

}  // namespace

std::string write_calibration(const Calibration& calibration) {
  std::string text = controller_table(calibration.controller) + kCalibrationLegend;
  for (const Servo& servo : calibration.servos) text += servo_table(servo);
  return text;
}

}  // namespace tarsus
