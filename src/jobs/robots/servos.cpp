#include "tarsus/jobs/servos.hpp"

#include <algorithm>

#include "tarsus/config/calibration.hpp"
#include "tarsus/fields/types.hpp"

namespace tarsus {
namespace {

/// Also if that cannot be told, so that reading it gives the reason.
bool may_exist(const std::string& path, const Files& files) {
  return files.kind_of(path) != Files::Kind::kAbsent;
}

std::string calibration_path_for(const std::string& robot_name) {
  const std::size_t last = robot_name.find_last_of("./\\");
  const bool has_ending = last != std::string::npos && robot_name[last] == '.';
  return robot_name.substr(0, has_ending ? last : std::string::npos) + ".servos.toml";
}

Result<Calibration> read_calibration_file(const Robot& robot, const std::string& path,
                                          const Files& files) {
  return files.read(path).and_then(
      [&](const std::vector<std::byte>& bytes) { return read_calibration(bytes, path, robot); });
}

/// Copies the file aside, unless writing its calibration would give the same bytes.
Result<void> keep_if_edited(const Robot& robot, const std::string& path, Files& files) {
  if (!may_exist(path, files)) return {};
  const Result<std::vector<std::byte>> old = files.read(path);
  if (!old) return failure(old.error());
  const std::string rewritten =
      read_calibration(*old, path, robot).map(write_calibration).value_or("");
  if (std::ranges::equal(*old, std::as_bytes(std::span(rewritten)))) return {};
  return files.write(path + ".old", *old);
}

/// The bytes as they would be sent or, for I2C and to a name that ends in .log or .txt, their log.
Result<std::size_t> save_dry_run(const RecordingBus& bus, ServoProtocol protocol,
                                 const std::string& path, Files& files) {
  const auto save = [&](Bytes bytes) {
    return files.write(path, bytes).map([&] { return bytes.size(); });
  };
  if (protocol != ServoProtocol::kPca9685 && !path.ends_with(".log") && !path.ends_with(".txt")) {
    return save(bus.bytes());
  }
  const std::string log = bus.log();
  return save(std::as_bytes(std::span(log)));
}

}  // namespace

Result<OpenedCalibration> open_calibration(const Robot& robot, const std::string& robot_name,
                                           const CalibrationSource& source, const Files& files,
                                           bool may_be_new) {
  OpenedCalibration opened{.path = source.path.value_or(calibration_path_for(robot_name))};
  opened.found = (source.path && !may_be_new) || may_exist(opened.path, files);
  Result<Calibration> calibration =
      opened.found
          ? read_calibration_file(robot, opened.path, files)
          : nominal_calibration(
                robot, default_controller(source.protocol.value_or(ServoProtocol::kSsc32)));
  if (!calibration) return failure(calibration.error());

  ServoController& controller = calibration->controller;
  if (source.protocol && source.protocol != controller.protocol) {
    return failure(ErrorCode::kBadInput, opened.path + " is for " +
                                             std::string(name_of(controller.protocol)) + ", not " +
                                             std::string(name_of(*source.protocol)));
  }
  controller.baud = source.baud.value_or(controller.baud);
  if (source.rate) controller.rate = source.rate;
  if (const auto valid = validate(*calibration); !valid) return failure(valid.error());
  for (std::size_t i = 0; i < robot.joints().size(); ++i) {
    const int channel = calibration->servos[i].channel;
    const RobotJoint& joint = robot.joints()[i];
    if (joint.channel.value_or(channel) == channel) continue;
    opened.notes.push_back(joint.name + " is on channel " + std::to_string(channel) + ", as " +
                           opened.path + " says, and not on the robot's " +
                           std::to_string(joint.channel.value_or(0)));
  }
  opened.calibration = std::move(*calibration);
  return opened;
}

Result<void> require_measured(const OpenedCalibration& opened) {
  const std::vector<Servo>& servos = opened.calibration.servos;
  const auto guesses = std::ranges::count(servos, false, &Servo::measured);
  if (guesses == 0) return {};
  const std::string cause =
      opened.found
          ? std::ranges::find(servos, false, &Servo::measured)->joint +
                (guesses > 1 ? " and " + std::to_string(guesses - 1) + " more are" : " is") +
                " not measured"
          : "there is no such calibration";
  return failure(ErrorCode::kBadInput,
                 opened.path + ": " + cause +
                     ", and a guess can drive a leg into the body. Run 'tarsus robot calibrate' "
                     "or, with the horns off, give `uncalibrated`");
}

Result<void> save_calibration(const Robot& robot, const Calibration& calibration,
                              const std::string& path, Files& files) {
  if (auto kept = keep_if_edited(robot, path, files); !kept) return kept;
  const std::string text = write_calibration(calibration);
  return files.write(path, std::as_bytes(std::span(text)));
}

Result<std::vector<Gait>> gaits_from(const OpenedRobot& opened, const std::string& first,
                                     const Files& files) {
  const Result<Gait> chosen = open_gait(opened, first, files);
  if (!chosen) return failure(chosen.error());
  std::vector<Gait> gaits{*chosen};
  const auto add = [&](const Gait& gait) {
    if (std::ranges::count(gaits, gait.name, &Gait::name) == 0) gaits.push_back(gait);
  };
  std::ranges::for_each(opened.gaits, add);
  for (const std::string_view name : gait_names(opened.robot)) {
    if (const Result<Gait> gait = make_gait(opened.robot, name)) add(*gait);
  }
  return gaits;
}

Result<std::vector<std::size_t>> joints_to_measure(std::span<const std::string> names,
                                                   std::span<const Servo> servos) {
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

Fields fields_of(CalibrationSource& source) {
  using namespace types;
  return {"CalibrationOptions",
          "Where the servos' calibration is",
          {
              field("calibration", file(), source.path, "The servos' calibration")
                  .by_default("the robot's name, ending in .servos.toml"),
              field("protocol",
                    choice<ServoProtocol>(
                        {"ssc32", "maestro", "pca9685", "dynamixel", "lx16a", "feetech"}),
                    source.protocol, "What drives them, without that file"),
              field("baud", integer(), source.baud, "In place of the calibration's"),
          }};
}

Field port_field(std::optional<std::string>& port) {
  return field("port", types::file("DEVICE"), port,
               "A serial port such as /dev/ttyUSB0, or an I2C bus such as /dev/i2c-1");
}

Fields fields_of(ServoOutputOptions& options) {
  using namespace types;
  return Fields{"ServoOutputOptions",
                "Where frames for servos go",
                {
                    port_field(options.port),
                    field("output", file(), options.output,
                          "A dry run: the bytes, or in a .log file their times too"),
                    field("rate", hertz(), options.calibration.rate, "Frames a second")
                        .by_default("50, or as many as the wire carries"),
                    field("uncalibrated", boolean(), options.uncalibrated,
                          "Allow a port with servos that were not measured"),
                    field("release", boolean(), options.release,
                          "Let the servos go limp at the end, instead of holding"),
                }}
      .with(fields_of(options.calibration));
}

Result<OpenedCalibration> calibration_for(const Robot& robot, const std::string& robot_name,
                                          const ServoOutputOptions& options,
                                          const JobContext& context) {
  if (options.port.has_value() == options.output.has_value())
    return failure(ErrorCode::kInvalidArgument, "give either `port` or `output`");
  Result<OpenedCalibration> opened =
      open_calibration(robot, robot_name, options.calibration, *context.files);
  if (!opened) return opened;
  std::ranges::for_each(opened->notes, context.note);
  const Result<void> measured = require_measured(*opened);
  if (measured) return opened;
  // What listens on a pseudo-terminal is a program, such as a simulator, with no horn to break.
  if (options.port && !options.uncalibrated && !options.port->starts_with("/dev/pts/"))
    return failure(measured.error());
  context.note(opened->path + (opened->found ? " is not all measured" : " does not exist") +
               ": using nominal " + std::string(name_of(opened->calibration.controller.protocol)) +
               " values");
  return opened;
}

Result<ServoOutput> ServoOutput::open(const ServoOutputOptions& options,
                                      const OpenedCalibration& opened, ServoClock& clock,
                                      std::vector<std::string> inputs, Files& files) {
  if (const std::optional<std::string>& path = options.output) {
    inputs.push_back(opened.path);
    if (const auto free = check_output(files, *path, inputs); !free) return failure(free.error());
    // Into a port, a whole recording would go as fast as the wire takes it.
    if (files.kind_of(*path) == Files::Kind::kOther &&
        files.real_name(*path).starts_with("/dev/") && path != "/dev/null" &&
        path != "/dev/stdout") {
      return failure(ErrorCode::kInvalidArgument,
                     *path + " is a device, and a dry run needs a file");
    }
  }
  auto recording = options.port ? nullptr : std::make_unique<RecordingBus>(clock);
  const RecordingBus* recorded = recording.get();
  using Bus = Result<std::unique_ptr<ServoBus>>;
  Bus bus = options.port ? open_bus(*options.port, opened.calibration.controller)
                         : Bus(std::move(recording));
  if (!bus) return failure(bus.error());
  Result<ServoRig> rig = ServoRig::create(opened.calibration, **bus, clock);
  if (!rig) return failure(rig.error());
  return ServoOutput(options, std::move(*bus), recorded, std::move(*rig), files);
}

Result<ServoOutput::Ending> ServoOutput::finish(bool came_to_rest) {
  Ending ending{.released = options_.release && came_to_rest};
  const Result<void> there = rig_.confirm();
  if (ending.released) {
    if (const auto limp = rig_.release(); !limp) return failure(limp.error());
  }
  if (!there) return failure(there.error());
  if (recording_ == nullptr) return ending;
  return save_dry_run(*recording_, rig_.calibration().controller.protocol, *options_.output,
                      *files_)
      .map([&](std::size_t bytes) { return Ending{ending.released, bytes}; });
}

}  // namespace tarsus
