#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "cli/robot/robot_options.hpp"
#include "cli/terminal.hpp"
#include "cli/values.hpp"
#include "console.hpp"
#include "outlet.hpp"
#include "servo/guide.hpp"
#include "servo_commands.hpp"
#include "tarsus/config/calibration.hpp"
#include "tarsus/core/messages.hpp"

namespace tarsus::cli {
namespace {

constexpr const char* kRobotCalibrateExamples = R"(Examples:
  tarsus robot calibrate mine.toml --protocol maestro
  tarsus robot calibrate mine.toml --port /dev/ttyACM0
  tarsus robot calibrate mine.toml --port /dev/ttyACM0 --joints left_front_beta

Without --port, it writes a file of guesses to edit, or checks the one that is there.
With one, it goes through the servos that are not yet measured, and saves after every point.)";

struct RobotCalibrateRequest {
  RobotSource source;
  CalibrationSource calibration;
  std::optional<std::string> port;
  std::vector<std::string> joints;
  bool json = false;
};

void describe_robot_calibrate(Command& command, RobotCalibrateRequest& request) {
  add_robot_options(command, request.source);
  command.option("--port", "DEVICE", request.port, values::file_name,
                 "A serial port such as /dev/ttyUSB0, or an I2C bus such as /dev/i2c-1");
  add_calibration_options(command, request.calibration);
  command.list("--joints", "NAME,...", request.joints, values::verbatim,
               "To measure, even if they have been (default: those that have not)");
}

Result<std::vector<std::size_t>> joints_to_measure(const std::vector<std::string>& names,
                                                   const std::vector<Servo>& servos) {
  std::vector<std::size_t> joints;
  std::vector<std::string> known;
  for (const Servo& servo : servos) {
    if (names.empty() && (!servo.measured || !servo.progress.empty()))
      joints.push_back(known.size());
    known.push_back(servo.joint);
  }
  for (const std::string& name : names) {
    joints.push_back(static_cast<std::size_t>(std::ranges::find(known, name) - known.begin()));
    if (joints.back() == known.size()) {
      return failure(ErrorCode::kInvalidArgument,
                     "the robot has no joint '" + name + "'" + detail::suggest(name, known));
    }
  }
  return joints;
}

Result<void> guide_at_console(const Robot& robot, OpenedCalibration& opened,
                              std::span<const std::size_t> joints, const std::string& port) {
  const auto bus = open_bus(port, opened.calibration.controller);
  if (!bus) return failure(bus.error());
  const StopSignal stop = catch_stop_signals();
  const auto keys = open_standard_input(true);
  if (!keys) return failure(keys.error());
  StatusLine status;
  bool measuring = false;
  const auto save = [&](const Calibration& calibration) {
    Result<void> saved = save_calibration(robot, calibration, opened.path);
    if (std::exchange(measuring, true) && !saved) {
      status.say("# This could not be saved. Copy it from here.\n" +
                 write_calibration(calibration));
    }
    return saved;
  };
  const GuideDialogue dialogue{[&](const std::string& text) { status.say(text); },
                               [&](const std::string& line) { status.show("    " + line); }, save};
  SteadyClock clock;
  return guide_calibration(robot, opened.calibration, joints, **bus, clock, **keys, dialogue, stop)
      .map([](bool /*finished*/) {});
}

Result<void> run_robot_calibrate(const RobotCalibrateRequest& request) {
  const Result<OpenedRobot> opened = open_with_notes(request.source);
  if (!opened) return failure(opened.error());
  const Robot& robot = opened->robot;
  auto file = open_calibration(robot, request.source.name, request.calibration, true);
  if (!file) return failure(file.error());
  if (!file->found && !request.calibration.protocol) {
    return failure(ErrorCode::kInvalidArgument,
                   file->path +
                       " is new, so say what drives the servos: --protocol ssc32, maestro, "
                       "pca9685, dynamixel, lx16a or feetech");
  }
  const std::vector<Servo>& servos = file->calibration.servos;
  const auto joints = joints_to_measure(request.joints, servos);
  if (!joints) return failure(joints.error());

  if (request.port && !joints->empty()) {
    if (auto guided = guide_at_console(robot, *file, *joints, *request.port); !guided)
      return guided;
  } else if (!file->found) {
    if (auto saved = save_calibration(robot, file->calibration, file->path); !saved) return saved;
  }

  const auto measured =
      static_cast<std::size_t>(std::ranges::count(servos, true, &Servo::measured));
  const bool complete = measured == servos.size();
  if (complete && robot.stance()) {
    if (const auto limited = limited_by(robot, file->calibration); !limited) {
      print_note(limited.error().message());
    }
  }
  if (request.json) {
    fmt::print("{{\"protocol\":\"{}\",\"servos\":{},\"measured\":{}}}\n",
               name_of(file->calibration.controller.protocol), servos.size(), measured);
  } else {
    fmt::print("{}: {} of {} measured.{}\n", printable(file->path), measured,
               counted(servos.size(), "servo"),
               complete ? "" : " Check the channels in it, and run this with --port to go on.");
  }
  return {};
}

}  // namespace

void add_calibrate_command(Command& robot) {
  robot.add("calibrate", "Measure a robot's servos, step by step", kRobotCalibrateExamples,
            describe_robot_calibrate, run_robot_calibrate);
}

}  // namespace tarsus::cli
