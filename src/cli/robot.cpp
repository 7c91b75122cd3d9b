// `tarsus robot`, and its commands that describe and walk one.

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <span>

#include "commands.hpp"
#include "robot.hpp"
#include "tarsus/config/robot.hpp"
#include "tarsus/core/paths.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/fields/types.hpp"
#include "tarsus/jobs/firmware.hpp"
#include "tarsus/jobs/servos.hpp"
#include "tarsus/jobs/walk.hpp"
#include "terminal.hpp"

namespace tarsus::cli {
namespace {

constexpr const char* kRobotExamples = R"(Examples:
  tarsus robot walk hexapod --speed 10cm/s --seconds 10 -o walk.tarsus
  tarsus robot init -o mine.toml
  tarsus robot inspect go2.urdf

ROBOT is hexapod, quadruped or octopod, or a TOML, URDF or xacro file.)";

constexpr const char* kWalkExamples = R"(Examples:
  tarsus robot walk hexapod --speed 10cm/s --seconds 10 -o walk.tarsus
  tarsus robot walk mine.toml --gait ripple --speed 0 --turn 20deg/s --seconds 18 -o spin.csv
  tarsus robot walk go2.urdf --commands tour.jsonl --seconds 60 -o tour.tarsus)";

struct InspectRobot {
  RobotSource source;
};

Fields fields_of(InspectRobot& request) { return robot_fields(request.source); }

Value joint_value(const RobotJoint& joint) {
  return Value::table({{"name", joint.name},
                       {"type", joint.kind == JointKind::kPrismatic ? "prismatic" : "revolute"},
                       {"lower", rounded(joint.range.lower)},
                       {"upper", rounded(joint.range.upper)},
                       {"max_speed", rounded(joint.max_speed)},
                       {"max_effort", rounded(joint.max_effort)},
                       {"channel", joint.channel}});
}

Value robot_value(const OpenedRobot& opened) {
  const Robot& robot = opened.robot;
  const auto leg_value = [&](const Leg& leg) {
    constexpr std::array kSides{"left", "right", "middle"};
    return Value::table(
        {{"name", leg.name},
         {"foot", leg.foot},
         {"joints",
          Value::array(leg.joints, [&](std::size_t joint) { return robot.joints()[joint].name; })},
         {"side", kSides[static_cast<std::size_t>(leg.side)]},
         {"closed_form", leg.chain.has_closed_form()},
         {"foot_at_zero",
          rounded_vector(leg.chain.tip(std::vector<double>(leg.joints.size())).translation)},
         {"foot_radius", rounded(leg.foot_radius)}});
  };
  Value gaits = Value::array(gait_names(robot));
  for (const Gait& gait : opened.gaits) gaits.children.emplace_back(gait.name);
  std::vector<std::string> notes = opened.notes;
  Value standing;
  if (const Result<Stance>& stance = robot.stance()) {
    standing = Value::table({{"height", rounded(stance->height)},
                             {"angles", angles_by_name(robot, stance->angles)},
                             {"feet", Value::array(stance->feet, rounded_vector)}});
  } else {
    notes.push_back(stance.error().message());
  }
  return Value::table({{"name", robot.name()},
                       {"mass", rounded(robot.mass())},
                       {"legs", Value::array(robot.legs(), leg_value)},
                       {"joints", Value::array(robot.joints(), joint_value)},
                       {"stance", standing},
                       {"gaits", gaits},
                       {"notes", notes_value(notes)}});
}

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

Result<void> run_robot_inspect(const InspectRobot& request, const Console& console) {
  const Result<OpenedRobot> opened = open_with_notes(request.source, console.context);
  if (!opened) return failure(opened.error());
  const Robot& robot = opened->robot;
  if (!robot.stance()) print_note(robot.stance().error().at(request.source.name).message());
  if (console.json) {
    print_json(robot_value(*opened));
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

struct InitRobot {
  std::string preset = "hexapod";
  std::string output;
};

Fields fields_of(InitRobot& request) {
  return {.list = {
              field("preset", types::text(), request.preset,
                    "What to start from: hexapod, quadruped or octopod")
                  .as_argument("PRESET"),
              field("output", types::file(), request.output,
                    "The TOML file to write, which must be new")
                  .by_default("print it"),
          }};
}

Result<void> run_robot_init(const InitRobot& request, const Console& console) {
  const bool names_file = request.preset.ends_with(".toml") && request.output.empty();
  const std::string& output = names_file ? request.preset : request.output;
  const std::optional<RobotDesign> design = robot_preset(names_file ? "hexapod" : request.preset);
  if (!design) {
    return failure(ErrorCode::kInvalidArgument,
                   "'" + request.preset + "' is not a preset; try hexapod, quadruped or octopod");
  }
  const std::string text = write_robot_config(*design);
  if (!output.empty()) {
    Files& files = *console.context.files;
    if (!has_ending(output, ".toml") && files.kind_of(output) != Files::Kind::kOther) {
      return failure(ErrorCode::kInvalidArgument,
                     output + ": end the name in .toml; `robot export` writes URDF and MJCF");
    }
    if (files.kind_of(output) == Files::Kind::kFile &&
        !files.read(output).map([](Bytes old) { return old.empty(); }).value_or(false)) {
      return failure(ErrorCode::kIo, output + " is there already, and may hold your measurements");
    }
    if (auto written = files.write(output, std::as_bytes(std::span(text))); !written)
      return written;
  }
  if (console.json) {
    print_json(
        Value::table({{"output", output.empty() ? Value() : Value(output)}, {"toml", text}}));
  } else if (output.empty()) {
    fmt::print("{}", text);
  } else {
    fmt::print("Wrote {0}. Put your robot's measurements in it, then: tarsus robot inspect {0}\n",
               printable(output));
  }
  return {};
}

struct ExportRobot {
  RobotSource source;
  std::string output;
  SimulatorOptions options;
  CalibrationSource calibration;
  std::string gait;
};

Fields fields_of(ExportRobot& request) {
  using namespace types;
  return robot_fields(request.source)
      .with({.list =
                 {
                     field("output", file(), request.output,
                           "A .urdf file, .xml for MuJoCo, or a folder for a microcontroller")
                         .required(),
                     field("torque", positive(quantity("newton metres", "TORQUE", parse_torque)),
                           request.options.torque, "Of every servo, such as 1.5Nm or 15kgcm")
                         .by_default("the robot's own"),
                     gait_field(request.gait),
                     field("rate", hertz(), request.calibration.rate, "A library's frames a second")
                         .by_default("50, or as many as the wire carries"),
                 }})
      .with(fields_of(request.calibration));
}

Result<void> export_library(const ExportRobot& request, const Console& console) {
  if (request.options.torque)
    return failure(ErrorCode::kInvalidArgument, "`torque` is for URDF and MJCF, not for a library");
  JobFiles files(*console.context.files);
  const Result<OpenedRobot> opened = open_standing(request.source, console.context.on(files));
  if (!opened) return failure(opened.error());
  const Result<OpenedCalibration> servos =
      open_calibration(opened->robot, request.source.name, request.calibration, files);
  if (!servos) return failure(servos.error());
  const Result<FirmwareLibrary> library =
      gaits_from(*opened, request.gait, files).and_then([&](const std::vector<Gait>& gaits) {
        return export_firmware(opened->robot, servos->calibration, gaits, request.output, files);
      });
  if (!library) return failure(library.error());
  std::ranges::for_each(servos->notes, print_note);
  std::ranges::for_each(library->notes, print_note);
  const std::string protocol(name_of(servos->calibration.controller.protocol));
  const bool is_measured = require_measured(*servos).has_value();
  if (!is_measured) {
    print_note(servos->path + (servos->found ? " is not all measured" : " does not exist") +
               ", so the library has nominal " + protocol +
               " values, and starts only if the sketch sets Settings::uncalibrated");
  }
  if (console.json) {
    print_json(Value::table({{"output", request.output},
                             {"header", library->name + ".h"},
                             {"protocol", protocol},
                             {"calibrated", is_measured},
                             {"gaits", Value::array(library->gaits)}}));
  } else {
    fmt::print("Wrote {}: a library for {} on {}. Begin with examples/Walk.\n",
               printable(request.output), counted(opened->robot.joints().size(), "servo"),
               protocol);
  }
  return {};
}

Result<void> run_robot_export(const ExportRobot& request, const Console& console) {
  if (!to_path(request.output).has_extension()) return export_library(request, console);
  const auto& [path, protocol, baud, rate] = request.calibration;
  if (path || protocol || baud || rate || !request.gait.empty()) {
    return failure(ErrorCode::kInvalidArgument,
                   "servos and gaits go only into a library: give `output` a folder's name");
  }
  JobFiles files(*console.context.files);
  if (auto free = check_output(files, request.output, {&request.source.name, 1}); !free)
    return free;
  const Result<OpenedRobot> opened = open_with_notes(request.source, console.context.on(files));
  if (!opened) return failure(opened.error());
  const Robot& robot = opened->robot;
  if (!robot.stance() && !robot.legs().empty())
    print_note(robot.stance().error().at(request.source.name).message());
  const Result<SimulatorFile> file = export_robot(robot, request.output, request.options, files);
  if (!file) return failure(file.error());
  if (file->absurd_inertias > 0) {
    print_note(request.source.name + ": the inertia of " + counted(file->absurd_inertias, "link") +
               " is not possible at that size, and is computed from its shapes");
  }
  if (console.json) {
    print_json(
        Value::table({{"output", request.output}, {"recomputed_inertias", file->absurd_inertias}}));
  } else {
    fmt::print("Wrote {}: {}\n", printable(request.output), counted(robot.links().size(), "link"));
  }
  return {};
}

void print_walk(const WalkJob& job, const WalkReport& report) {
  fmt::print(
      "Walked {:.3f} m in {:.4g} s ({}). Foot slip: {:.3f} mm. Least stability margin: {:.1f} "
      "mm.\n",
      report.recording.distance, report.recording.frames.back().time, printable(report.gait),
      report.measures.max_foot_slip * 1000, report.measures.min_margin * 1000);
  if (!report.saved) return;
  fmt::print("Wrote {}: {}, {} bytes", printable(*job.output),
             counted(report.recording.frames.size(), "frame"), grouped(report.saved->bytes));
  if (const std::optional<ClipReport>& clip = report.saved->clip) {
    fmt::print(" from {}, verified within {}{}", grouped(clip->raw_bytes),
               format_length(clip->error_bound),
               clip->is_loosened ? ", the finest that single precision holds" : "");
  }
  fmt::print(".\n");
}

}  // namespace

Fields robot_fields(RobotSource& source, bool is_required) {
  Field robot = robot_field(source);
  robot.is_required = is_required;
  return Fields{.list = {robot}}.with(fields_of(source));
}

Result<OpenedRobot> open_with_notes(const RobotSource& source, const JobContext& context) {
  Result<OpenedRobot> opened = open_robot(source, *context.files);
  if (opened) std::ranges::for_each(opened->notes, context.note);
  return opened;
}

Value angles_by_name(const Robot& robot, std::span<const double> angles) {
  Value named = Value::table();
  for (std::size_t i = 0; i < angles.size(); ++i)
    named.add(robot.joints()[i].name, rounded(angles[i]));
  return named;
}

Result<void> run_job(const WalkJob& job, const Console& console) {
  WalkJob own = job;
  if (own.commands == "-") own.commands = "/dev/stdin";
  return run_and_print(own, console, [&](const WalkReport& report) { print_walk(job, report); })
      .map([](const WalkReport&) {});
}

Command robot_command() {
  return {
      .name = "robot",
      .help = "Describe, pose and walk a legged robot",
      .examples = kRobotExamples,
      .commands = {
          command("inspect", "List a robot's legs, joints and stance", R"(Examples:
  tarsus robot inspect hexapod
  tarsus robot inspect phantomx.urdf --foot-offset 1.5mm,160.4mm,28.8mm --json)",
                  run_robot_inspect),
          command("init", "Write a commented TOML file to describe your own robot in", R"(Examples:
  tarsus robot init -o mine.toml
  tarsus robot init quadruped -o dog.toml)",
                  run_robot_init),
          command("export", "Write a robot as URDF, as MJCF or as an Arduino library", R"(Examples:
  tarsus robot export mine.toml -o mine.urdf
  tarsus robot export hexapod --torque 15kgcm -o hexapod.xml
  tarsus robot export mine.toml -o libraries/Spider)",
                  run_robot_export),
          ik_command(),
          fk_command(),
          command<WalkJob>("walk", "Walk a robot, and save the walk as a clip or as angles",
                           kWalkExamples, run_job),
          calibrate_command(),
          servo_command(),
          drive_command(),
      }};
}

}  // namespace tarsus::cli
