#include "jobs/robots/firmware/source.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace tarsus::detail {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_in_word(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

/// Of the comment, the quotation, the number or the word at the start; of anything else, 1.
std::size_t token_size(std::string_view text) {
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  std::size_t size = 1;
  if (text[0] == '"' || text[0] == '\'') {
    while (size < text.size() && text[size] != text[0]) size += text[size] == '\\' ? 2 : 1;
    return std::min(size + 1, text.size());
  }
  const auto continues_number = [&](char c) {
    return c == '.' || c == '\'' || ((c == '-' || c == '+') && text[size - 1] == 'e');
  };
  while (is_in_word(text[0]) && size < text.size() &&
         (is_in_word(text[size]) || (is_digit(text[0]) && continues_number(text[size])))) {
    ++size;
  }
  return size;
}

std::string literal(double number) {
  if (std::isinf(static_cast<float>(number))) return number > 0 ? "INFINITY" : "-INFINITY";
  std::array<char, 32> digits{};
  const std::string text(
      digits.data(), std::to_chars(digits.data(), &digits.back(), static_cast<float>(number)).ptr);
  return text + (text.find_first_of(".e") == std::string::npos ? ".0F" : "F");
}

/// Octal escapes keep any name a string, and nothing more.
std::string literal(const std::string& text) {
  std::string quoted = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (is_in_word(c) || c == '-' || c == '.' || c == ' ') {
      quoted += c;
    } else {
      quoted += {'\\', static_cast<char>('0' + byte / 64), static_cast<char>('0' + byte / 8 % 8),
                 static_cast<char>('0' + byte % 8)};
    }
  }
  return quoted + '"';
}

std::string braced(std::initializer_list<std::string> parts) {
  std::string text;
  for (const std::string& part : parts) text += (text.empty() ? "" : ", ") + part;
  return '{' + text + '}';
}

std::string flag(bool value) { return value ? "true" : "false"; }

template <class Enum>
std::string enumerator(const char* type, Enum value) {
  return type + braced({std::to_string(static_cast<int>(value))});
}

std::string literal(Vec3d v) { return braced({literal(v.x), literal(v.y), literal(v.z)}); }
std::string literal(JointRange range) {
  return braced({literal(range.lower), literal(range.upper)});
}
std::string literal(ServoPoint point) {
  return braced({literal(point.value), literal(point.angle)});
}
std::string literal(PwmBoard board) {
  return braced({std::to_string(board.address), literal(board.clock)});
}
std::string literal(const ConvexShape& shape);

template <class T>
std::string literal(const std::vector<T>& items) {
  std::string text;
  for (const T& item : items) text += (text.empty() ? "" : ", ") + literal(item);
  return '{' + text + '}';
}

std::string literal(const ConvexShape& shape) {
  return "ConvexShape" +
         braced({"std::vector<Vec3d>" + literal(shape.points), literal(shape.radius)});
}

// Each of these names every member, so that one that is added cannot be forgotten here.

std::string literal(const RobotJoint& joint) {
  const auto& [name, kind, axis, range, max_speed, max_effort, mimic, channel, home] = joint;
  if (kind == JointKind::kFixed) return "{}";
  return braced({literal(name), enumerator("JointKind", kind), literal(axis), literal(range),
                 literal(max_speed), literal(max_effort),
                 mimic ? "Mimic" + braced({literal(mimic->joint), literal(mimic->multiplier),
                                           literal(mimic->offset)})
                       : "{}"});
}

std::string literal(const Link& link) {
  const auto& [name, parent, origin, joint, mass, centre, inertia, shapes, may_touch, linkage] =
      link;
  const auto [x, y, z, w] = origin.rotation;
  const std::string rotation = braced({literal(x), literal(y), literal(z), literal(w)});
  return braced({literal(name), std::to_string(parent),
                 braced({literal(origin.translation), rotation}), literal(joint), literal(mass),
                 literal(centre), "{}", literal(shapes), literal(may_touch),
                 linkage ? "JointRange" + literal(*linkage) : "{}"});
}

std::string literal(const Servo& servo) {
  const auto& [joint, prismatic, channel, direction, zero, points, limits, max_speed, park,
               measured, progress] = servo;
  return braced({literal(joint), flag(prismatic), std::to_string(channel),
                 std::to_string(direction), literal(zero), literal(points), literal(limits),
                 literal(max_speed), literal(park), flag(measured)});
}

std::string literal(const ServoController& controller) {
  const auto& [protocol, baud, rate, range, boards] = controller;
  return braced({enumerator("ServoProtocol", protocol), std::to_string(baud),
                 rate ? literal(*rate) : "{}",
                 braced({literal(range.lowest), literal(range.highest)}), literal(boards)});
}

std::string literal(const Gait& gait) {
  const auto& [name, phases, duty] = gait;
  return braced({literal(name), literal(phases), literal(duty)});
}

std::string literal(const Foot& foot) {
  return braced({literal(foot.link), "{}", literal(foot.radius), literal(foot.leg)});
}

/// A statement for each, so that no more than one is on the stack.
template <class Items>
std::string filled(const std::string& vector, const Items& items) {
  std::string text = "  " + vector + ".reserve(" + std::to_string(items.size()) + ");\n";
  for (const auto& item : items) text += "  append(" + vector + ", " + literal(item) + ");\n";
  return text;
}

}  // namespace

std::string in_single_precision(std::string_view source) {
  std::string lowered;
  while (!source.empty()) {
    const std::string_view token = source.substr(0, token_size(source));
    source.remove_prefix(token.size());
    lowered += token == "double" ? "float" : token;
    if (is_digit(token.front()) && is_digit(token.back()) && !token.starts_with("0x") &&
        token.find_first_of(".e") != std::string_view::npos) {
      lowered += 'F';
    }
  }
  return lowered;
}

std::string robot_source(const Robot& robot, const Calibration& calibration,
                         std::span<const Gait> gaits) {
  std::vector<Foot> feet;
  for (const Leg& leg : robot.legs())
    feet.push_back(
        {.link = robot.links()[leg.tip].name, .radius = leg.foot_radius, .leg = leg.name});
  return "// Written by `tarsus robot export`. Change the robot's own files, and export it "
         "again.\n\n"
         "namespace tarsus::firmware {\n\n"
         "RobotDescription exported_robot() {\n  RobotDescription robot;\n" +
         filled("robot.links", robot.links()) + filled("robot.feet", feet) +
         "  robot.forward = " + literal(robot.forward()) +
         ";\n  robot.stance_angles = std::vector<float>" + literal(robot.stance()->angles) +
         ";\n  return robot;\n}\n\n"
         "Calibration exported_calibration() {\n  Calibration calibration{" +
         literal(calibration.controller) + "};\n" +
         filled("calibration.servos", calibration.servos) +
         "  return calibration;\n}\n\n"
         "std::vector<Gait> exported_gaits() {\n  std::vector<Gait> gaits;\n" +
         filled("gaits", gaits) + "  return gaits;\n}\n\n}  // namespace tarsus::firmware\n";
}

}  // namespace tarsus::detail
