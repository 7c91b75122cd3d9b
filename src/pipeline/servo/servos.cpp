#include "pipeline/servo/servos.hpp"

#include <algorithm>
#include <filesystem>

#include "tarsus/config/calibration.hpp"
#include "tarsus/core/file.hpp"

namespace tarsus {
namespace {

std::filesystem::path servo_file_path(const std::string& utf8) {
  return std::u8string(utf8.begin(), utf8.end());
}

/// Also if that cannot be told, so that reading it gives the reason.
bool may_exist(const std::string& path) {
  std::error_code error;
  return std::filesystem::exists(servo_file_path(path), error) || error;
}

std::string calibration_path_for(const std::string& robot_name) {
  const std::size_t last = robot_name.find_last_of("./\\");
  const bool has_ending = last != std::string::npos && robot_name[last] == '.';
  return robot_name.substr(0, has_ending ? last : std::string::npos) + ".servos.toml";
}

Result<Calibration> read_calibration_file(const Robot& robot, const std::string& path) {
  return read_file(path).and_then(
      [&](const std::vector<std::byte>& bytes) { return read_calibration(bytes, path, robot); });
}

/// Copies the file aside, unless writing its calibration would give the same bytes.
Result<void> keep_if_edited(const Robot& robot, const std::string& path) {
  if (!may_exist(path)) return {};
  const Result<std::vector<std::byte>> old = read_file(path);
  if (!old) return failure(old.error());
  const std::string rewritten =
      read_calibration(*old, path, robot).map(write_calibration).value_or("");
  if (std::ranges::equal(*old, std::as_bytes(std::span(rewritten)))) return {};
  return write_file(path + ".old", *old);
}

}  // namespace

Result<OpenedCalibration> open_calibration(const Robot& robot, const std::string& robot_name,
                                           const CalibrationSource& source, bool may_be_new) {
  OpenedCalibration opened{.path = source.path.value_or(calibration_path_for(robot_name))};
  opened.found = (source.path && !may_be_new) || may_exist(opened.path);
  Result<Calibration> calibration =
      opened.found
          ? read_calibration_file(robot, opened.path)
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
                 opened.path + ": " + cause + ", and a guess can drive a leg into the body");
}

Result<void> save_calibration(const Robot& robot, const Calibration& calibration,
                              const std::string& path) {
  if (auto kept = keep_if_edited(robot, path); !kept) return kept;
  const std::string text = write_calibration(calibration);
  return write_file(path, std::as_bytes(std::span(text)));
}

Result<std::vector<Gait>> gaits_from(const OpenedRobot& opened, const std::string& first) {
  const Result<Gait> chosen = open_gait(opened, first);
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

Result<std::size_t> save_dry_run(const RecordingBus& bus, ServoProtocol protocol,
                                 const std::string& path, std::span<const std::string> inputs) {
  std::error_code absent;
  for (const std::string& input : inputs) {
    if (std::filesystem::equivalent(servo_file_path(path), servo_file_path(input), absent)) {
      return failure(ErrorCode::kInvalidArgument, path + " is an input, and would be replaced");
    }
  }
  // Into a port, a whole recording would go as fast as the wire takes it.
  if (std::filesystem::is_character_file(servo_file_path(path), absent) && path != "/dev/null" &&
      path != "/dev/stdout") {
    return failure(ErrorCode::kInvalidArgument, path + " is a device, and a dry run needs a file");
  }
  const auto save = [&](Bytes bytes) {
    return write_file(path, bytes).map([&] { return bytes.size(); });
  };
  if (protocol != ServoProtocol::kPca9685 && !path.ends_with(".log") && !path.ends_with(".txt")) {
    return save(bus.bytes());
  }
  const std::string log = bus.log();
  return save(std::as_bytes(std::span(log)));
}

}  // namespace tarsus
