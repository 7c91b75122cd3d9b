#include <fmt/core.h>

#include <cmath>
#include <filesystem>
#include <span>
#include <system_error>

#include "cli/terminal.hpp"
#include "cli/values.hpp"
#include "formats/paths.hpp"
#include "reports.hpp"
#include "robot_commands.hpp"
#include "robot_options.hpp"
#include "tarsus/config/robot.hpp"
#include "tarsus/core/file.hpp"
#include "tarsus/core/units.hpp"

namespace tarsus::cli {
namespace {

struct RobotInspectRequest {
  RobotSource source;
  bool json = false;
};

void print_robot_joints(const Robot& robot) {
  std::vector<Row> rows = {{"joint", "lower", "upper", "stance", "a second", "channel"}};
  for (std::size_t i = 0; i < robot.joints().size(); ++i) {
    const RobotJoint& joint = robot.joints()[i];
    const auto text = [&](double value) {
      return std::isfinite(value) ? joint_text(joint, value) : "-";
    };
    rows.push_back({joint.name, text(joint.range.lower), text(joint.range.upper),
                    robot.stance() ? text(robot.stance()->angles[i]) : "-", text(joint.max_speed),
                    joint.channel ? std::to_string(*joint.channel) : "-"});
  }
  print_table(rows);
}

void print_robot_legs(const Robot& robot) {
  std::vector<Row> rows = {{"leg", "foot", "joints", "span", "solver"}};
  for (const Leg& leg : robot.legs()) {
    rows.push_back({leg.name, leg.foot, std::to_string(leg.joints.size()),
                    format_millimetres(leg.span),
                    leg.chain.has_closed_form() ? "closed form" : "iterative"});
  }
  print_table(rows);
}

Result<void> run_robot_inspect(const RobotInspectRequest& request) {
  const Result<OpenedRobot> opened = open_with_notes(request.source);
  if (!opened) return failure(opened.error());
  const Robot& robot = opened->robot;
  if (!robot.stance()) print_note(robot.stance().error().at(request.source.name).message());
  if (request.json) {
    fmt::print("{}\n", robot_json(*opened));
    return {};
  }
  fmt::print("{}: {}, {}, {:.3g} kg\n", printable(robot.name()),
             counted(robot.legs().size(), "leg"), counted(robot.joints().size(), "joint"),
             robot.mass());
  if (robot.stance()) {
    fmt::print("It stands {} high. Gaits:", format_millimetres(robot.stance()->height));
    for (const std::string_view name : gait_names(robot)) fmt::print(" {}", name);
    for (const Gait& gait : opened->gaits) fmt::print(" {}", printable(gait.name));
    fmt::print("\n");
  }
  if (!robot.legs().empty()) {
    fmt::print("\n");
    print_robot_legs(robot);
  }
  fmt::print("\n");
  print_robot_joints(robot);
  return {};
}

struct RobotInitRequest {
  std::string preset = "hexapod";
  std::string output;
  bool json = false;
};

void describe_robot_init(Command& command, RobotInitRequest& request) {
  command.option("PRESET", "", request.preset, values::verbatim,
                 "What to start from: hexapod (the default), quadruped or octopod");
  command.option("-o,--output", "FILE", request.output, values::file_name,
                 "The TOML file to write, which must be new (default: print it)");
}

Result<void> run_robot_init(const RobotInitRequest& request) {
  const bool names_file = request.preset.ends_with(".toml") && request.output.empty();
  const std::string& output = names_file ? request.preset : request.output;
  const std::optional<RobotDesign> design = robot_preset(names_file ? "hexapod" : request.preset);
  if (!design) {
    return failure(ErrorCode::kInvalidArgument,
                   "'" + request.preset + "' is not a preset; try hexapod, quadruped or octopod");
  }
  const std::string text = write_robot_config(*design);
  if (!output.empty()) {
    if (std::error_code error; std::filesystem::is_regular_file(detail::to_path(output), error) &&
                               !std::filesystem::is_empty(detail::to_path(output), error)) {
      return failure(ErrorCode::kIo, output + " is there already, and may hold your measurements");
    }
    if (auto written = write_file(output, std::as_bytes(std::span(text))); !written) return written;
  }
  if (request.json) {
    fmt::print("{}\n", init_json(output, text));
  } else if (output.empty()) {
    fmt::print("{}", text);
  } else {
    fmt::print("Wrote {0}. Put your robot's measurements in it, then: tarsus robot inspect {0}\n",
               printable(output));
  }
  return {};
}

struct RobotExportRequest {
  RobotSource source;
  std::string output;
  SimulatorOptions options;
  bool json = false;
};

Result<double> positive_torque(std::string_view text) {
  Result<double> torque = parse_torque(text);
  if (torque && *torque <= 0) return failure(ErrorCode::kInvalidArgument, "must be more than 0");
  return torque;
}

void describe_robot_export(Command& command, RobotExportRequest& request) {
  add_robot_options(command, request.source);
  command
      .option("-o,--output", "FILE", request.output, values::file_name,
              "A .urdf file, or .xml for MuJoCo")
      .required = true;
  command.option("--torque", "TORQUE", request.options.torque, positive_torque,
                 "Of every servo, such as 1.5Nm or 15kgcm (default: the robot's own)");
}

Result<void> run_robot_export(const RobotExportRequest& request) {
  if (std::error_code error; std::filesystem::equivalent(detail::to_path(request.source.name),
                                                         detail::to_path(request.output), error)) {
    return failure(ErrorCode::kInvalidArgument,
                   request.output + " is the input, and would lose its meshes");
  }
  const Result<OpenedRobot> opened = open_with_notes(request.source);
  if (!opened) return failure(opened.error());
  const Robot& robot = opened->robot;
  if (!robot.stance() && !robot.legs().empty())
    print_note(robot.stance().error().at(request.source.name).message());
  const Result<SimulatorFile> file = export_robot(robot, request.output, request.options);
  if (!file) return failure(file.error());
  if (file->absurd_inertias > 0) {
    print_note(request.source.name + ": the inertia of " + counted(file->absurd_inertias, "link") +
               " is not possible at that size, and is computed from its shapes");
  }
  if (request.json) {
    fmt::print("{}\n", export_json(request.output, *file));
  } else {
    fmt::print("Wrote {}: {}\n", printable(request.output), counted(robot.links().size(), "link"));
  }
  return {};
}

}  // namespace

void add_describe_commands(Command& robot) {
  robot.add<RobotInspectRequest>(
      "inspect", "List a robot's legs, joints and stance", R"(Examples:
  tarsus robot inspect hexapod
  tarsus robot inspect phantomx.urdf --foot-offset 1.5mm,160.4mm,28.8mm --json)",
      [](Command& command, RobotInspectRequest& request) {
        add_robot_options(command, request.source);
      },
      run_robot_inspect);
  robot.add("init", "Write a commented TOML file to describe your own robot in", R"(Examples:
  tarsus robot init -o mine.toml
  tarsus robot init quadruped -o dog.toml)",
            describe_robot_init, run_robot_init);
  robot.add("export", "Write a robot as URDF or MJCF, with simple shapes", R"(Examples:
  tarsus robot export mine.toml -o mine.urdf
  tarsus robot export hexapod --torque 15kgcm -o hexapod.xml)",
            describe_robot_export, run_robot_export);
}

}  // namespace tarsus::cli
