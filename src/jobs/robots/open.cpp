#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "knees.hpp"
#include "tarsus/config/robot.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/core/paths.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/fields/types.hpp"
#include "tarsus/formats/mjcf.hpp"
#include "tarsus/jobs/robot.hpp"
#include "tarsus/legs/gait.hpp"
#include "tarsus/text/decode.hpp"

namespace tarsus {
namespace {

// Radians a second. The quickest actuators of legs reach about 40.
constexpr double kFastestJoint = 55;

struct DescribedRobot {
  RobotDescription description;
  std::vector<Gait> gaits;
  std::vector<std::string> notes;
  Quatd body_from_file;
};

Result<DescribedRobot> describe_design(const RobotSource& source, RobotConfig config) {
  if (!source.urdf.feet.empty() || source.urdf.foot_offset) {
    return failure(ErrorCode::kInvalidArgument,
                   source.name + " has its feet already: `feet` and `foot_offset` are for URDF");
  }
  if (source.urdf.up != Vec3d{0, 0, 1})
    return failure(ErrorCode::kInvalidArgument, source.name + " has z up: `up` is for URDF");
  if (source.urdf.length_unit) {
    return failure(ErrorCode::kInvalidArgument,
                   source.name + " has its units already: `length_unit` is for URDF");
  }
  Result<RobotDescription> description = describe(config.design);
  if (!description) return failure(description.error().at(source.name));
  return DescribedRobot{std::move(*description), std::move(config.gaits)};
}

bool begins_as_xml(Bytes bytes) {
  std::string storage;
  const std::string_view text = decode_text(bytes, storage);
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size())).starts_with('<');
}

Result<DescribedRobot> describe_source(const RobotSource& source, const Files& files) {
  if (std::optional<RobotDesign> design = robot_preset(source.name)) {
    return describe_design(source, {std::move(*design)});
  }
  Result<std::vector<std::byte>> bytes = files.read(source.name);
  if (!bytes) {
    std::string message = bytes.error().message();
    if (source.name.find_first_of("./\\") == std::string::npos) {
      message += ". Nor is it a preset:";
      for (const std::string_view name : robot_preset_names()) message.append(" ").append(name);
    }
    return failure(bytes.error().code(), message);
  }
  const auto is_named = [&](const char* ending) { return has_ending(source.name, ending); };
  if (!begins_as_xml(*bytes) &&
      std::ranges::none_of(std::array{".urdf", ".xml", ".mjcf"}, is_named)) {
    return read_robot_config(*bytes, source.name).and_then([&](RobotConfig config) {
      return describe_design(source, std::move(config));
    });
  }

  const bool mjcf = is_mjcf(*bytes);
  const bool expands = !mjcf && is_xacro(*bytes);
  if (expands) bytes = expand_xacro(source.name);
  if (!bytes) return failure(bytes.error());
  Result<UrdfRobot> urdf = (mjcf ? read_mjcf : read_urdf)(
      *bytes, source.name + (expands ? " (expanded)" : ""), source.urdf, &files);
  if (!urdf) return failure(urdf.error());
  return DescribedRobot{
      std::move(urdf->description), {}, std::move(urdf->notes), urdf->body_from_file};
}

Result<Source> read_rig(Bytes /*bytes*/, const std::string& name, const ReadOptions& /*options*/,
                        const Files& files) {
  Result<OpenedRobot> opened = open_robot({.name = name}, files);
  if (!opened) return failure(opened.error());
  const std::span<const double> angles = opened->robot.rest_angles();
  const RobotFrame standing{.angles = {angles.begin(), angles.end()}};
  Source source{.scene = shaped_scene_of(opened->robot, {&standing, 1}, ""),
                .notes = std::move(opened->notes)};
  source.scene.clips.clear();
  if (const auto valid = validate(source.scene); !valid) return failure(valid.error().at(name));
  return source;
}

Type<Vec3d> axis_type() {
  static constexpr std::array<Vec3d, 3> kAxes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Type<Vec3d> type = types::converted<Vec3d>(
      types::choice_index({"x", "y", "z", "-x", "-y", "-z"}),
      [](std::size_t index) { return index < 3 ? kAxes[index] : Vec3d{} - kAxes[index - 3]; },
      [](Vec3d axis) -> std::size_t {
        const std::size_t index = std::ranges::find(kAxes, axis * axis) - kAxes.begin();
        return index % 3 + (axis.x + axis.y + axis.z < 0 ? 3 : 0);
      });
  type.read = [read = type.read](const Value& value, Reading& reading) {
    return read(value.text.starts_with('+') ? Value(value.text.substr(1)) : value, reading);
  };
  return type;
}

Type<double> length_unit_type() {
  static constexpr std::array kMetres{1.0, 0.01, 0.001, 0.0254};
  return types::converted<double>(
      types::choice_index({"m", "cm", "mm", "in"}),
      [](std::size_t index) { return kMetres[index]; },
      [](double unit) -> std::size_t {
        return (std::ranges::find(kMetres, unit) - kMetres.begin()) % 4;
      });
}

Type<std::array<std::string, 2>> link_pair_type() {
  using Pair = std::array<std::string, 2>;
  return types::converted<Pair>(
      types::text("LINK:LINK"),
      [](const std::string& text) -> Result<Pair> {
        const std::size_t colon = text.find(':');
        if (colon != std::string::npos) return Pair{text.substr(0, colon), text.substr(colon + 1)};
        return failure(ErrorCode::kInvalidArgument,
                       "'" + text + "' is not two links with a colon between");
      },
      [](const Pair& pair) { return pair[0] + ":" + pair[1]; });
}

}  // namespace

const Format kRobotFormat{.name = "robot",
                          .title = "a robot",
                          .endings = {".urdf", ".xacro", ".mjcf", ".toml"},
                          .read = read_rig,
                          .is_source = false};

Type<UrdfFoot> named_point_type(std::string_view placeholder) {
  const auto read = [](const Value& value, Reading& reading) {
    return types::text()
        .read(value, reading)
        .and_then([&](const std::string& text) -> Result<UrdfFoot> {
          const std::size_t at = text.rfind('@');
          if (at == std::string::npos) return UrdfFoot{text};
          return types::triple(types::offset())
              .read(text.substr(at + 1), reading)
              .map([&](Vec3d offset) { return UrdfFoot{text.substr(0, at), offset}; });
        });
  };
  const auto write = [](const UrdfFoot& foot, Spelling /*spelling*/) {
    std::string text = foot.link;
    for (std::size_t axis = 0; foot.offset && axis < 3; ++axis)
      text += (axis == 0 ? "@" : ":") + detail::decimals((*foot.offset)[axis], 9);
    return text;
  };
  return {types::text(placeholder).shape, read, write};
}

Field robot_field(RobotSource& source) {
  Type<std::string> type = types::file();
  // A preset's name does not count from a recipe's folder.
  type.read = [read = type.read](const Value& value, Reading& reading) {
    return robot_preset(value.text) ? value.text : read(value, reading);
  };
  return field("robot", type, source.name,
               "hexapod, quadruped, octopod, or a TOML, URDF, xacro or MJCF file")
      .as_argument("ROBOT");
}

Fields fields_of(RobotSource& source) {
  using namespace types;
  return {"RobotOptions",
          "How to read a robot",
          {
              field("feet", list(named_point_type("LINK[@X:Y:Z]")), source.urdf.feet,
                    "URDF, MJCF: the links that legs end in")
                  .by_default("found by name and shape"),
              field("foot_offset", triple(offset()), source.urdf.foot_offset,
                    "URDF, MJCF: where each foot is in its link's frame"),
              field("forward", axis_type(), source.forward, "The way that the robot faces")
                  .by_default("toward the legs named front, or x"),
              field("up", axis_type(), source.urdf.up, "URDF, MJCF: the axis that points up"),
              field("length_unit", length_unit_type(), source.urdf.length_unit,
                    "URDF, MJCF: what the file's lengths are in")
                  .by_default("m"),
              field("joint_speed", positive(quantity("radians a second", "RATE", parse_turn_rate)),
                    source.joint_speed, "The top speed of every joint that turns")
                  .by_default("the file's"),
              field("knees",
                    choice<KneeDirection>({detail::kKneeWords.begin(), detail::kKneeWords.end()}),
                    source.knees, "Which way the knees point")
                  .by_default("as the file and the limits suggest"),
              field("stance_height", offset(), source.stance_height, "How high the body stands")
                  .by_default("to leave room for a stride"),
              field("stance_spread", offset(), source.stance_spread,
                    "How far out from its hip each foot stands")
                  .by_default("to leave room for a stride"),
              field("may_touch", list(link_pair_type()), source.may_touch,
                    "Pairs of links that are not checked for collision"),
          }};
}

Field gait_field(std::string& gait) {
  Type<std::string> type = types::text();
  type.read = [](const Value& value, Reading& reading) {
    return (has_ending(value.text, ".toml") ? types::file() : types::text()).read(value, reading);
  };
  return field(
             "gait", type, gait,
             "tripod, ripple, wave, tetrapod, trot, creep, one of the robot's own, or a TOML file")
      .by_default("the usual one for so many legs");
}

Result<OpenedRobot> open_standing(const RobotSource& source, const JobContext& context) {
  Result<OpenedRobot> opened = open_robot(source, *context.files);
  if (opened) std::ranges::for_each(opened->notes, context.note);
  if (opened && !opened->robot.stance())
    return failure(opened->robot.stance().error().at(source.name));
  return opened;
}

Result<OpenedRobot> open_robot(const RobotSource& source, const Files& files) {
  Result<DescribedRobot> described = describe_source(source, files);
  if (!described) return failure(described.error());
  RobotDescription& description = described->description;
  if (source.forward) {
    if (std::abs(dot(*source.forward, source.urdf.up)) > 1e-6) {
      return failure(
          ErrorCode::kInvalidArgument,
          "`forward` must be square to the axis that is up; say which that is with `up`");
    }
    description.forward = rotate(described->body_from_file, *source.forward);
    description.forward.z = 0;
    std::erase_if(described->notes, [](const std::string& note) {
      return note.ends_with("`forward` says otherwise");
    });
  }
  if (source.stance_height) description.stance_height = source.stance_height;
  if (source.stance_spread) description.stance_spread = source.stance_spread;
  for (const auto& pair : source.may_touch) {
    const Result<void> allowed = let_touch(pair, description);
    if (!allowed) return failure(allowed.error().at(source.name));
  }
  if (source.joint_speed > kFastestJoint) {
    return failure(ErrorCode::kInvalidArgument,
                   "no joint turns that fast: `joint_speed` needs its unit, as in 360deg/s");
  }
  for (Link& link : description.links) {
    if (link.joint.kind == JointKind::kRevolute)
      link.joint.max_speed = source.joint_speed.value_or(link.joint.max_speed);
  }
  Result<Robot> robot = Robot::create(description);
  if (robot && source.knees) {
    robot = detail::with_knees(*robot, *source.knees, std::move(description));
  } else if (robot && detail::are_knees_a_guess(*robot, description)) {
    described->notes.push_back(source.name + ": the knees can bend either way, and are taken to " +
                               "point inward; `knees` chooses");
  }
  if (!robot) return failure(robot.error().at(source.name));
  return OpenedRobot{*robot, std::move(described->gaits), std::move(described->notes)};
}

Result<Gait> open_gait(const OpenedRobot& opened, const std::string& name, const Files& files) {
  if (!has_ending(name, ".toml")) return choose_gait(opened.robot, opened.gaits, name);
  return files.read(name).and_then([&](const std::vector<std::byte>& bytes) {
    return read_gait_config(bytes, name, opened.robot);
  });
}

Result<SimulatorFile> export_robot(const Robot& robot, const std::string& path,
                                   const SimulatorOptions& options, Files& files) {
  const bool urdf = has_ending(path, ".urdf");
  if (!urdf && !has_ending(path, ".xml") && !has_ending(path, ".mjcf")) {
    return failure(ErrorCode::kInvalidArgument,
                   path +
                       ": end the name in .urdf for URDF, or in .xml or .mjcf for MuJoCo. A "
                       "library's folder has no ending");
  }
  SimulatorFile file = urdf ? write_urdf(robot, options) : write_mjcf(robot, options);
  const Result<void> written = files.write(path, std::as_bytes(std::span(file.xml)));
  if (!written) return failure(written.error());
  return file;
}

}  // namespace tarsus
