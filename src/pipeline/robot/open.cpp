#include <algorithm>
#include <cmath>
#include <utility>

#include "endings.hpp"
#include "tarsus/config/robot.hpp"
#include "tarsus/core/file.hpp"
#include "tarsus/legs/gait.hpp"
#include "tarsus/pipeline/robot.hpp"
#include "xacro.hpp"

namespace tarsus {
namespace {

struct DescribedRobot {
  RobotDescription description;
  std::vector<Gait> gaits;
  std::vector<std::string> notes;
  Quatd body_from_file;
};

Result<DescribedRobot> describe_design(const RobotSource& source, RobotConfig config) {
  if (!source.urdf.feet.empty() || source.urdf.foot_offset) {
    return failure(ErrorCode::kInvalidArgument,
                   source.name + " has its feet already: --feet and --foot-offset are for URDF");
  }
  if (source.urdf.up != Vec3d{0, 0, 1})
    return failure(ErrorCode::kInvalidArgument, source.name + " has z up: --up is for URDF");
  Result<RobotDescription> description = describe(config.design);
  if (!description) return failure(description.error().at(source.name));
  return DescribedRobot{std::move(*description), std::move(config.gaits)};
}

bool begins_as_xml(Bytes bytes) {
  std::string storage;
  const std::string_view text = detail::decode_text(bytes, storage);
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size())).starts_with('<');
}

Result<DescribedRobot> describe_source(const RobotSource& source) {
  if (std::optional<RobotDesign> design = robot_preset(source.name)) {
    return describe_design(source, {std::move(*design)});
  }
  Result<std::vector<std::byte>> bytes = read_file(source.name);
  if (!bytes) {
    std::string message = bytes.error().message();
    if (source.name.find_first_of("./\\") == std::string::npos) {
      message += ". Nor is it a preset:";
      for (const std::string_view name : robot_preset_names()) message.append(" ").append(name);
    }
    return failure(bytes.error().code(), message);
  }
  if (!begins_as_xml(*bytes) && !detail::has_ending(source.name, ".urdf")) {
    return read_robot_config(*bytes, source.name).and_then([&](RobotConfig config) {
      return describe_design(source, std::move(config));
    });
  }

  const bool expands = is_xacro(*bytes);
  if (expands) bytes = detail::expand_xacro(source.name);
  if (!bytes) return failure(bytes.error());
  Result<UrdfRobot> urdf =
      read_urdf(*bytes, source.name + (expands ? " (expanded)" : ""), source.urdf);
  if (!urdf) return failure(urdf.error());
  return DescribedRobot{
      std::move(urdf->description), {}, std::move(urdf->notes), urdf->body_from_file};
}

}  // namespace

Result<OpenedRobot> open_robot(const RobotSource& source) {
  Result<DescribedRobot> described = describe_source(source);
  if (!described) return failure(described.error());
  RobotDescription& description = described->description;
  if (source.forward) {
    if (std::abs(dot(*source.forward, source.urdf.up)) > 1e-6) {
      return failure(
          ErrorCode::kInvalidArgument,
          "--forward must be square to the axis that is up; say which that is with --up");
    }
    description.forward = rotate(described->body_from_file, *source.forward);
    description.forward.z = 0;
  }
  if (source.stance_height) description.stance_height = source.stance_height;
  if (source.stance_spread) description.stance_spread = source.stance_spread;
  const Result<Robot> robot = Robot::create(std::move(description));
  if (!robot) return failure(robot.error().at(source.name));
  return OpenedRobot{*robot, std::move(described->gaits), std::move(described->notes)};
}

Result<Gait> open_gait(const OpenedRobot& opened, const std::string& name) {
  if (!detail::has_ending(name, ".toml")) return choose_gait(opened.robot, opened.gaits, name);
  return read_file(name).and_then([&](const std::vector<std::byte>& bytes) {
    return read_gait_config(bytes, name, opened.robot);
  });
}

Result<SimulatorFile> export_robot(const Robot& robot, const std::string& path,
                                   const SimulatorOptions& options) {
  const bool urdf = detail::has_ending(path, ".urdf");
  if (!urdf && !detail::has_ending(path, ".xml") && !detail::has_ending(path, ".mjcf")) {
    return failure(ErrorCode::kInvalidArgument,
                   path + ": end the name in .urdf for URDF, or in .xml or .mjcf for MuJoCo");
  }
  SimulatorFile file = urdf ? write_urdf(robot, options) : write_mjcf(robot, options);
  const Result<void> written = write_file(path, std::as_bytes(std::span(file.xml)));
  if (!written) return failure(written.error());
  return file;
}

}  // namespace tarsus
