// `robot calibrate`, `robot servo` and `robot drive`.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "commands.hpp"
#include "robot.hpp"
#include "tarsus/config/calibration.hpp"
#include "tarsus/config/walker.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/fields/types.hpp"
#include "tarsus/jobs/servos.hpp"
#include "tarsus/teleop/drive.hpp"
#include "tarsus/teleop/guide.hpp"
#include "terminal.hpp"

namespace tarsus::cli {
namespace {

constexpr const char* kRobotCalibrateExamples = R"(Examples:
  tarsus robot calibrate mine.toml --protocol maestro
  tarsus robot calibrate mine.toml --port /dev/ttyACM0
  tarsus robot calibrate mine.toml --port /dev/ttyACM0 --joints left_front_beta

Without --port, it writes a file of guesses to edit, or checks the one that is there.
With one, it goes through the servos that are not yet measured, and saves after every point.)";

constexpr const char* kRobotServoExamples = R"(Examples:
  tarsus robot servo hexapod walk.tarsus -o dry-run.log
  tarsus robot servo mine.toml walk.tarsus --port /dev/ttyUSB0 --tempo 0.5

A clip that would pass a servo's limits or its top speed is refused before anything moves.
Ctrl-C stops at once, and the servos hold.)";

constexpr const char* kRobotDriveExamples = R"(Examples:
  tarsus robot drive mine.toml --port /dev/ttyUSB0
  tarsus robot drive mine.toml --port /dev/i2c-1 --gamepad any
  ./navigate | tarsus robot drive mine.toml --port /dev/ttyUSB0

A terminal gives keys. Anything else gives lines, such as: speed=5cm/s turn=10deg/s
or a ROS Twist as JSON. The robot halts when input stops, and sits down if a servo has a fault.
Ctrl-C stops it at once, and the servos hold.)";

constexpr const char* kDriveKeys =
    "Hold a key to move:  w s  ahead, back    a d  turn    z c  sideways    (or the arrows)\n"
    "space  halt    + -  pace    r f  height    g  gait    x  sit or stand    q  quit";

constexpr const char* kDriveButtons =
    "Hold the left shoulder button to move:  left stick  walk    right stick  turn\n"
    "pad up, down  height    Y  gait    A  sit or stand    B  quit";

struct CalibrateRequest {
  RobotSource source;
  CalibrationSource calibration;
  std::optional<std::string> port;
  std::vector<std::string> joints;
};

Fields fields_of(CalibrateRequest& request) {
  return robot_fields(request.source)
      .with(fields_of(request.calibration))
      .with(
          {.list = {
               port_field(request.port),
               field("joints", types::names(), request.joints, "To measure, even if they have been")
                   .by_default("those that have not"),
           }});
}

Result<void> guide_at_console(const Robot& robot, OpenedCalibration& opened,
                              std::span<const std::size_t> joints, const std::string& port,
                              Files& files) {
  const auto bus = open_bus(port, opened.calibration.controller);
  if (!bus) return failure(bus.error());
  const StopSignal stop = catch_stop_signals();
  const auto keys = open_standard_input(true);
  if (!keys) return failure(keys.error());
  StatusLine status;
  bool measuring = false;
  const auto save = [&](const Calibration& calibration) {
    Result<void> saved = save_calibration(robot, calibration, opened.path, files);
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

Result<void> run_robot_calibrate(const CalibrateRequest& request, const Console& console) {
  Files& files = *console.context.files;
  const Result<OpenedRobot> opened = open_with_notes(request.source, console.context);
  if (!opened) return failure(opened.error());
  const Robot& robot = opened->robot;
  auto file = open_calibration(robot, request.source.name, request.calibration, files, true);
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
    if (auto guided = guide_at_console(robot, *file, *joints, *request.port, files); !guided)
      return guided;
  } else if (!file->found) {
    if (auto saved = save_calibration(robot, file->calibration, file->path, files); !saved)
      return saved;
  }

  const auto measured =
      static_cast<std::size_t>(std::ranges::count(servos, true, &Servo::measured));
  const bool complete = measured == servos.size();
  if (complete && robot.stance()) {
    if (const auto limited = limited_by(robot, file->calibration); !limited) {
      print_note(limited.error().message());
    }
  }
  if (console.json) {
    print_json(Value::table({{"protocol", name_of(file->calibration.controller.protocol)},
                             {"servos", servos.size()},
                             {"measured", measured}}));
  } else {
    fmt::print("{}: {} of {} measured.{}\n", printable(file->path), measured,
               counted(servos.size(), "servo"),
               complete ? "" : " Check the channels in it, and run this with --port to go on.");
  }
  return {};
}

/// Ends the output. Prints `sentence` and what was sent; or JSON, with the members of `more`.
Result<void> finish_and_print(ServoOutput& output, const ServoOutputOptions& options,
                              bool came_to_rest, const std::string& sentence, const Value& more,
                              const Console& console) {
  const Result<ServoOutput::Ending> ending = output.finish(came_to_rest);
  if (!ending) return failure(ending.error());
  const ServoRig& rig = output.rig();
  const auto& [controller, servos, robot] = rig.calibration();
  const RigCounts& counts = rig.counts();
  if (counts.late_frames > 0)
    print_note(counted(counts.late_frames, "frame") + " left late, and the motion waited for them");
  if (console.json) {
    Value report = Value::table({{"protocol", name_of(controller.protocol)},
                                 {"servos", servos.size()},
                                 {"rate_hz", rounded(1 / rig.period())},
                                 {"frames", counts.frames},
                                 {"late_frames", counts.late_frames},
                                 {"limited_frames", counts.limited_frames},
                                 {"released", ending->released}});
    for (const Value& member : more.children) report.add(member.key, member);
    print_json(report);
    return {};
  }
  fmt::print("{} {} for {} ({}) at {:.4g} Hz.\n", sentence, counted(counts.frames, "frame"),
             counted(servos.size(), "servo"), name_of(controller.protocol), 1 / rig.period());
  if (options.output) {
    fmt::print("Wrote {}: {} bytes.\n", printable(*options.output), grouped(ending->bytes));
  } else {
    fmt::print("The servos are {}.\n", ending->released ? "limp" : "holding");
  }
  return {};
}

struct ServoRequest {
  RobotSource source;
  std::string file;
  std::optional<std::string> clip;
  ServoOutputOptions output;
  double tempo = 1;
};

Fields fields_of(ServoRequest& request) {
  using namespace types;
  return robot_fields(request.source)
      .with(fields_of(request.output))
      .with({.list = {
                 field("file", file(), request.file, "A .tarsus file, or a .csv of angles")
                     .as_argument("CLIP")
                     .required(),
                 field("clip", text(), request.clip, "If the file has several"),
                 field("tempo", positive(), request.tempo, "0.5 plays at half speed"),
             }});
}

Result<void> run_robot_servo(const ServoRequest& request, const Console& console) {
  Files& files = *console.context.files;
  const Result<OpenedRobot> opened = open_with_notes(request.source, console.context);
  if (!opened) return failure(opened.error());
  const auto calibration =
      calibration_for(opened->robot, request.source.name, request.output, console.context);
  if (!calibration) return failure(calibration.error());
  const auto frames = open_frames(opened->robot, request.file, request.clip, files);
  if (!frames) return failure(frames.error());
  if (const auto fits = check_frames(calibration->calibration, *frames, request.tempo); !fits) {
    return failure(fits.error().code(),
                   fits.error().message() + "\n" + request.file + " is refused: nothing was sent");
  }

  SteadyClock steady;
  SimulatedClock simulated;
  ServoClock& clock = request.output.port ? static_cast<ServoClock&>(steady) : simulated;
  Result<ServoOutput> output = ServoOutput::open(request.output, *calibration, clock,
                                                 {request.file, request.source.name}, files);
  if (!output) return failure(output.error());
  const StopSignal stop = catch_stop_signals();
  const Result<Played> played = play_frames(output->rig(), *frames, request.tempo, stop);
  if (!played) return failure(played.error());
  if (!played->finished) {
    return failure(ErrorCode::kIo,
                   fmt::format("stopped {:.2f} s into the clip; {}", played->seconds,
                               request.output.port ? "the servos hold" : "nothing was written"));
  }
  return finish_and_print(*output, request.output, /*came_to_rest=*/true,
                          fmt::format("Played {:.4g} s:", played->seconds),
                          Value::table({{"seconds", rounded(played->seconds)}}), console);
}

struct DriveRequest {
  RobotSource source;
  ServoOutputOptions output;
  std::string gait;
  std::optional<std::string> gamepad;
  DriveOptions options;
  /// With their units or without: whether a number needs its unit depends on the robot.
  std::string speed_text;
  std::string turn_text;
};

Type<double> keeping_text(Type<double> type, std::string& text) {
  type.read = [read = type.read, &text](const Value& value, Reading& reading) {
    text = value.is_number() ? fmt::format("{}", value.number) : value.text;
    return read(value, reading);
  };
  return type;
}

Type<double> drive_timeout() {
  Type<double> type = types::seconds();
  type.read = [read = type.read](const Value& value, Reading& reading) -> Result<double> {
    if (!value.is_number() || value.number < 100) return read(value, reading);
    return failure(
        ErrorCode::kInvalidArgument,
        fmt::format("so large a number needs its unit, as in {0}ms or {0}s", value.number));
  };
  return type;
}

Result<void> check_units(const DriveRequest& request, const Robot& robot) {
  const auto check = [&](const char* option, DriveQuantity quantity, const std::string& text) {
    if (text.empty()) return Result<void>{};
    return parse_drive_quantity(robot, quantity, text)
        .map([](double /*value*/) {})
        .map_error([&](const Error& error) { return error.at(option); });
  };
  return check("`speed`", DriveQuantity::kSpeed, request.speed_text).and_then([&] {
    return check("`turn`", DriveQuantity::kTurn, request.turn_text);
  });
}

Fields fields_of(DriveRequest& request) {
  using namespace types;
  DriveOptions& options = request.options;
  return robot_fields(request.source)
      .with(fields_of(request.output))
      .with(fields_of(options.walker).without("start_seated"))
      .with({.list = {
                 field("gamepad", file("DEVICE"), request.gamepad,
                       "'any' for the first, or one such as /dev/input/js0"),
                 gait_field(request.gait),
                 field("speed", keeping_text(speed(), request.speed_text), options.speed,
                       "Of a key, or of a stick at its end"),
                 field("turn", keeping_text(yaw_rate(), request.turn_text), options.turn,
                       "The yaw rate of a key, or of a stick at its end"),
                 field("timeout", drive_timeout(), options.timeout, "Without input, before halting")
                     .by_default("0.5; for keys 0.7; for a gamepad 5"),
             }});
}

std::string drive_status_text(const DriveStatus& status) {
  const auto& [command, state, gait, timed_out, armed, blinded] = status;
  const char* doing = !armed          ? "let go of the sticks"
                      : state.seated  ? "sitting"
                      : timed_out     ? "halted: no input"
                      : state.at_rest ? "standing"
                                      : "moving";
  return fmt::format(
      "{}  ahead {:.1f} cm/s  left {:.1f} cm/s  turn {:.0f} deg/s  {}{}", gait,
      100 * command.forward, 100 * command.sideways, command.turn / kDegree, doing,
      state.speed_share < 1 ? fmt::format(" at {:.0f}%", 100 * state.speed_share) : "");
}

/// The terminal is as it was once this returns.
Result<Driven> drive_from_console(const DriveRequest& request, const Robot& robot,
                                  std::span<const Gait> gaits, ServoRig& rig, ServoClock& clock) {
  const StopSignal stop = catch_stop_signals();
  const auto input = request.gamepad
                         ? open_gamepad(request.gamepad == "any" ? "" : *request.gamepad)
                         : open_standard_input(true);
  if (!input) return failure(input.error());
  StatusLine status;
  DriveOptions options = request.options;
  options.sit_at_end = request.output.release;
  bool seated = false;
  bool reduced = false;
  bool crowded = false;
  bool blinded = false;
  bool at_brink = false;
  options.show = [&](const DriveStatus& now) {
    seated = now.state.seated;
    const double share = std::min(now.state.speed_share, now.state.posture_share);
    if (share < 1 && options.controls == Controls::kLines && !std::exchange(reduced, true)) {
      status.say(fmt::format(
          "note: {} reduced to {:.3g}% of what was asked, which is all that the legs can do",
          share == now.state.speed_share ? "the speed was" : "the height and the tilt were",
          100 * share));
    }
    if (now.state.kept_apart && !std::exchange(crowded, true)) {
      status.say("note: the motion was cut short to keep " +
                 link_names(robot, *now.state.kept_apart) + " from colliding");
    }
    if (!std::exchange(blinded, now.blinded) && blinded && !now.command.sit)
      status.say("note: a sensor has fallen silent, so the robot stands until it is heard again");
    if (!std::exchange(at_brink, now.state.at_brink) && at_brink)
      status.say("note: a foot found no ground, so the robot goes no farther that way");
    status.show(drive_status_text(now));
  };
  if (request.gamepad || standard_input_is_terminal()) {
    options.controls = request.gamepad ? Controls::kGamepad : Controls::kKeys;
    status.say(request.gamepad ? kDriveButtons : kDriveKeys);
  }
  status.show("starting the servos");
  Result<Driven> driven = drive(robot, gaits, rig, **input, clock, options, stop);
  if (rig.alarmed() && seated && request.output.release) {
    if (const auto limp = rig.release(); !limp) return failure(limp.error());
  }
  return driven;
}

Result<void> run_robot_drive(const DriveRequest& request, const Console& console) {
  Files& files = *console.context.files;
  const Result<OpenedRobot> opened = open_standing(request.source, console.context);
  if (!opened) return failure(opened.error());
  if (auto plausible = check_units(request, opened->robot); !plausible) return plausible;
  const auto calibration =
      calibration_for(opened->robot, request.source.name, request.output, console.context);
  if (!calibration) return failure(calibration.error());
  const Result<std::vector<Gait>> gaits = gaits_from(*opened, request.gait, files);
  if (!gaits) return failure(gaits.error());

  SteadyClock clock;
  Result<ServoOutput> output =
      ServoOutput::open(request.output, *calibration, clock, {request.source.name}, files);
  if (!output) return failure(output.error());
  const auto driven = drive_from_console(request, opened->robot, *gaits, output->rig(), clock);
  if (!driven) return failure(driven.error());
  return finish_and_print(
      *output, request.output, driven->finished,
      fmt::format("{} {:.3f} m:", driven->finished ? "Walked" : "Stopped after", driven->distance),
      Value::table({{"distance_m", rounded(driven->distance)},
                    {"timeouts", driven->timeouts},
                    {"finished", driven->finished}}),
      console);
}

}  // namespace

Command calibrate_command() {
  return command("calibrate", "Measure a robot's servos, step by step", kRobotCalibrateExamples,
                 run_robot_calibrate);
}

Command servo_command() {
  return command("servo", "Play a clip on a robot's servos, or write what would be sent",
                 kRobotServoExamples, run_robot_servo);
}

Command drive_command() {
  return command("drive", "Walk a robot live, from keys, a gamepad or standard input",
                 kRobotDriveExamples, run_robot_drive);
}

}  // namespace tarsus::cli
