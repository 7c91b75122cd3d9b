#include "servo/drive.hpp"

#include <fmt/core.h>

#include "cli/robot/robot_options.hpp"
#include "cli/terminal.hpp"
#include "cli/values.hpp"
#include "console.hpp"
#include "outlet.hpp"
#include "servo_commands.hpp"
#include "tarsus/core/units.hpp"

namespace tarsus::cli {
namespace {

constexpr const char* kRobotDriveExamples = R"(Examples:
  tarsus robot drive mine.toml --port /dev/ttyUSB0
  tarsus robot drive mine.toml --port /dev/i2c-1 --gamepad /dev/input/js0
  ./navigate | tarsus robot drive mine.toml --port /dev/ttyUSB0

A terminal gives keys. Anything else gives lines, such as: speed=5cm/s turn=10deg/s
The robot halts when input stops. Ctrl-C stops it at once, and the servos hold.)";

constexpr const char* kDriveKeys =
    "Hold a key to move:  w s  ahead, back    a d  turn    z c  sideways    (or the arrows)\n"
    "space  halt    + -  pace    r f  height    g  gait    x  sit or stand    q  quit";

constexpr const char* kDriveButtons =
    "Hold the left shoulder button to move:  left stick  walk    right stick  turn\n"
    "pad up, down  height    Y  gait    A  sit or stand    B  quit";

struct RobotDriveRequest {
  RobotSource source;
  OutletRequest outlet;
  std::string gait;
  std::optional<std::string> gamepad;
  DriveOptions options;
  bool json = false;
};

void describe_robot_drive(Command& command, RobotDriveRequest& request) {
  add_robot_options(command, request.source);
  add_outlet_options(command, request.outlet);
  command.option("--gamepad", "DEVICE", request.gamepad, values::file_name,
                 "A Linux joystick, such as /dev/input/js0");
  command.option("--gait", "NAME", request.gait, values::verbatim, "To begin with");
  command.option("--speed", "SPEED", request.options.speed, parse_speed,
                 "Of a key, or of a stick at its end (default: 8cm/s)");
  command.option("--turn", "RATE", request.options.turn, parse_turn_rate,
                 "Likewise (default: 0.4rad/s)");
  command.option("--step-height", "LENGTH", request.options.step_height, values::length,
                 "How high a foot lifts (default: an eighth of a leg)");
  command.option("--timeout", "TIME", request.options.timeout, values::seconds,
                 "Without input, before halting (default: 0.5 s; keys 0.7 s; gamepad 5 s)");
}

std::string drive_status_text(const DriveStatus& status) {
  const auto& [command, state, gait, timed_out] = status;
  const char* doing = state.seated    ? "sitting"
                      : timed_out     ? "halted: no input"
                      : state.at_rest ? "standing"
                                      : "moving";
  return fmt::format(
      "{}  ahead {:.1f} cm/s  left {:.1f} cm/s  turn {:.0f} deg/s  {}{}", gait,
      100 * command.forward, 100 * command.sideways, command.turn / kDegree, doing,
      state.speed_share < 1 ? fmt::format(" at {:.0f}%", 100 * state.speed_share) : "");
}

/// The terminal is as it was once this returns.
Result<Driven> drive_from_console(const RobotDriveRequest& request, const Robot& robot,
                                  std::span<const Gait> gaits, ServoRig& rig, ServoClock& clock) {
  const StopSignal stop = catch_stop_signals();
  const auto input =
      request.gamepad ? open_input_device(*request.gamepad) : open_standard_input(true);
  if (!input) return failure(input.error());
  StatusLine status;
  DriveOptions options = request.options;
  options.sit_at_end = request.outlet.release;
  options.show = [&](const DriveStatus& now) { status.show(drive_status_text(now)); };
  if (request.gamepad || standard_input_is_terminal()) {
    options.controls = request.gamepad ? Controls::kGamepad : Controls::kKeys;
    status.say(request.gamepad ? kDriveButtons : kDriveKeys);
  }
  status.show("starting the servos");
  return drive(robot, gaits, rig, **input, clock, options, stop);
}

Result<void> run_robot_drive(const RobotDriveRequest& request) {
  const Result<OpenedRobot> opened = open_standing(request.source);
  if (!opened) return failure(opened.error());
  const auto calibration = calibration_for(opened->robot, request.source.name, request.outlet);
  if (!calibration) return failure(calibration.error());
  const Result<std::vector<Gait>> gaits = gaits_from(*opened, request.gait);
  if (!gaits) return failure(gaits.error());

  SteadyClock clock;
  Result<Outlet> outlet = Outlet::open(request.outlet, *calibration, clock, {request.source.name});
  if (!outlet) return failure(outlet.error());
  const auto driven = drive_from_console(request, opened->robot, *gaits, outlet->rig(), clock);
  if (!driven) return failure(driven.error());
  if (auto finished = outlet->finish(driven->finished); !finished) return finished;
  outlet->report(
      request.json,
      fmt::format("{} {:.3f} m:", driven->finished ? "Walked" : "Stopped after", driven->distance),
      fmt::format(R"("distance_m":{:.6f},"timeouts":{},"finished":{})", driven->distance,
                  driven->timeouts, driven->finished));
  return {};
}

}  // namespace

void add_drive_command(Command& robot) {
  robot.add("drive", "Walk a robot live, from keys, a gamepad or standard input",
            kRobotDriveExamples, describe_robot_drive, run_robot_drive);
}

}  // namespace tarsus::cli
