#include "robot_options.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "cli/terminal.hpp"
#include "cli/values.hpp"
#include "tarsus/core/euler.hpp"
#include "tarsus/core/units.hpp"

namespace tarsus::cli {
namespace {

Result<Vec3d> three_values(std::string_view text, Result<double> (*parse)(std::string_view),
                           const char* example) {
  if (std::ranges::count(text, ',') + std::ranges::count(text, ':') != 2) {
    return failure(ErrorCode::kInvalidArgument,
                   "'" + std::string(text) + "' is not three values, such as " + example);
  }
  Vec3d result;
  for (std::size_t i = 0; i < 3; ++i) {
    const std::string_view word = text.substr(0, text.find_first_of(",:"));
    const Result<double> value = parse(word);
    if (!value) return failure(value.error());
    result[i] = *value;
    text.remove_prefix(std::min(word.size() + 1, text.size()));
  }
  return result;
}

Result<double> angle_within(std::string_view text, double most) {
  Result<double> angle = parse_angle(text);
  if (!angle || std::abs(*angle) <= most + 1e-4) return angle;
  return failure(ErrorCode::kInvalidArgument,
                 "'" + std::string(text) + "' is more than " + format_degrees(most) +
                     ". A number alone is in radians; write 10deg for degrees");
}

Result<Quatd> rotation_of(std::string_view text, Result<double> (*parse)(std::string_view)) {
  return three_values(text, parse, "5deg,0,-10deg").map([](Vec3d rpy) {
    return from_euler(EulerOrder::kZYX, std::array{rpy.z, rpy.y, rpy.x});
  });
}

Result<Vec3d> signed_axis(std::string_view text) {
  const double sign = text.starts_with('-') ? -1 : 1;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text == "x") return Vec3d{sign, 0, 0};
  if (text == "y") return Vec3d{0, sign, 0};
  if (text == "z") return Vec3d{0, 0, sign};
  return failure(ErrorCode::kInvalidArgument, "must be x, -x, y, -y, z or -z");
}

}  // namespace

Result<Vec3d> values::point(std::string_view text) {
  return three_values(text, parse_offset, "10mm,0,-2cm");
}

Result<double> values::lean(std::string_view text) { return angle_within(text, kPi); }

Result<Quatd> values::tilt(std::string_view text) { return rotation_of(text, lean); }

Result<Quatd> values::rotation(std::string_view text) {
  return rotation_of(text, [](std::string_view word) { return angle_within(word, 2 * kPi); });
}

Result<UrdfFoot> values::named_point(std::string_view text) {
  const std::size_t at = text.rfind('@');
  if (at == std::string::npos) return UrdfFoot{std::string(text)};
  return three_values(text.substr(at + 1), parse_offset, "10mm:0:-2cm").map([&](Vec3d offset) {
    return UrdfFoot{std::string(text.substr(0, at)), offset};
  });
}

void add_robot_options(Command& command, RobotSource& source, bool required) {
  command
      .option("ROBOT", "", source.name, values::file_name,
              "hexapod, quadruped, octopod, or a TOML, URDF or xacro file")
      .required = required;
  command.list("--feet", "LINK[@X:Y:Z],...", source.urdf.feet, values::named_point,
               "URDF: the links that legs end in (default: found by name and shape)");
  command.option("--foot-offset", "X,Y,Z", source.urdf.foot_offset, values::point,
                 "URDF: where each foot is in its link's frame");
  command.option("--forward", "AXIS", source.forward, signed_axis,
                 "The way that the robot faces, such as -x or y (default: x)");
  command.option("--up", "AXIS", source.urdf.up, signed_axis,
                 "URDF: the axis that points up (default: z)");
  command.option("--stance-height", "LENGTH", source.stance_height, parse_offset,
                 "How high the body stands (default: to leave room for a stride)");
  command.option("--stance-spread", "LENGTH", source.stance_spread, parse_offset,
                 "How far out from its hip each foot stands (default: likewise)");
}

Result<OpenedRobot> open_with_notes(const RobotSource& source) {
  Result<OpenedRobot> opened = open_robot(source);
  if (opened) std::ranges::for_each(opened->notes, print_note);
  return opened;
}

Result<OpenedRobot> open_standing(const RobotSource& source) {
  Result<OpenedRobot> opened = open_with_notes(source);
  if (opened && !opened->robot.stance())
    return failure(opened->robot.stance().error().at(source.name));
  return opened;
}

}  // namespace tarsus::cli
