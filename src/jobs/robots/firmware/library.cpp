#include <algorithm>
#include <array>
#include <utility>

#include "jobs/robots/firmware/source.hpp"
#include "tarsus/core/paths.hpp"
#include "tarsus/jobs/firmware.hpp"
#include "tarsus/legs/walker.hpp"

namespace tarsus {
namespace {

constexpr const char* kRobotHeader = "src/TarsusRobot.hpp";
constexpr const char* kExample = "examples/Walk/Walk.ino";

Result<std::string> library_name(const std::string& folder, const Files& files) {
  std::string whole = files.real_name(folder);
  while (whole.ends_with('/')) whole.pop_back();
  std::string name = to_utf8(to_path(whole).filename());
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const auto is_allowed = [&](char c) {
    return is_letter(c) || (c >= '0' && c <= '9') || c == '_' || c == '-';
  };
  if (name.empty() || !is_letter(name.front()) || !std::ranges::all_of(name, is_allowed)) {
    return failure(ErrorCode::kInvalidArgument,
                   folder +
                       ": a library's name begins with a letter, and has only letters, "
                       "digits, - and _");
  }
  // Its header would hide one of these, since some file systems ignore letter case.
  constexpr std::array kTaken{"tarsus", "tarsusarduino", "arduino", "wire",  "servo",
                              "math",   "time",          "string",  "stdio", "stdlib",
                              "stdint", "stddef",        "limits"};
  const auto is_it = [&](const char* taken) { return detail::equals_ignoring_case(name, taken); };
  if (std::ranges::any_of(kTaken, is_it)) {
    return failure(ErrorCode::kInvalidArgument,
                   folder + ": " + name + ".h is taken, so name the folder after your robot");
  }
  const Files::Kind kind = files.kind_of(folder);
  const auto is_free = [&] {
    return files.kind_of(joined(folder, kRobotHeader)) == Files::Kind::kFile ||
           files.list(folder).map([](const auto& names) { return names.empty(); }).value_or(false);
  };
  if (kind != Files::Kind::kAbsent && !(kind == Files::Kind::kFolder && is_free())) {
    return failure(ErrorCode::kIo,
                   folder + " is there already, and is not a library that Tarsus wrote");
  }
  return name;
}

Result<void> check_size(const Robot& robot) {
  const auto is_long = [](const Leg& leg) { return leg.joints.size() > kMaxFirmwareLegJoints; };
  if (robot.legs().size() <= kMaxFirmwareLegs && std::ranges::none_of(robot.legs(), is_long))
    return {};
  return failure(ErrorCode::kLimit, "on a microcontroller a robot may have at most " +
                                        std::to_string(kMaxFirmwareLegs) + " legs, of " +
                                        std::to_string(kMaxFirmwareLegJoints) + " joints each");
}

/// The first must suit the robot, and others that do not are left out.
Result<std::vector<Gait>> suitable_gaits(const Robot& robot, std::span<const Gait> gaits) {
  if (gaits.empty()) return failure(ErrorCode::kInvalidArgument, "a library needs a gait");
  Result<Walker> walker = Walker::create(robot, gaits.front(), {.start_seated = true});
  if (!walker) return failure(walker.error());
  std::vector<Gait> suitable;
  for (const Gait& gait : gaits) {
    if (walker->set_gait(gait)) suitable.push_back(gait);
  }
  return suitable;
}

std::string filled_in(std::string_view file, const std::string& name, bool is_on_i2c) {
  const std::pair<std::string_view, std::string> blanks[] = {
      // NOLINT(*-avoid-c-arrays)
      {"@VERSION@", TARSUS_VERSION},
      {"@INCLUDES@", is_on_i2c ? "#include <Wire.h>\n" : ""},
      {"@PORT@", is_on_i2c ? "I2cPort<decltype(Wire)> port(Wire);"
                           : "SerialPort<decltype(Serial1)> port(Serial1);"},
      {"@NAME@", name}};
  std::string text(detail::firmware_file(file));
  for (const auto& [blank, filling] : blanks) {
    for (std::size_t at = 0; (at = text.find(blank, at)) != std::string::npos;)
      text.replace(at, blank.size(), filling);
  }
  return text;
}

std::vector<std::string> stale_parts(const std::string& folder, const std::string& name,
                                     bool is_on_i2c, const Files& files) {
  const auto text_of = [&](const std::string& path) {
    const std::vector<std::byte> bytes =
        files.read_replaceable(path).value_or(std::vector<std::byte>());
    return std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  };
  std::vector<std::string> notes;
  const std::string example = joined(folder, kExample);
  if (text_of(example).find(is_on_i2c ? "SerialPort<" : "I2cPort<") != std::string::npos) {
    notes.push_back(example + " was kept, but these servos need " +
                    (is_on_i2c ? "an I2cPort" : "a SerialPort") +
                    ". Change it, or delete it and export again");
  }
  const std::string advice = " is left from another name. Delete it, and include " + name + ".h";
  for (const std::string& path :
       files.list(joined(folder, "src")).value_or(std::vector<std::string>())) {
    if (path.ends_with(".h") && stem_of(path) != name &&
        text_of(path) == detail::firmware_file("Name.h"))
      notes.push_back(path + advice);
  }
  return notes;
}

}  // namespace

Result<FirmwareLibrary> export_firmware(const Robot& robot, const Calibration& calibration,
                                        std::span<const Gait> gaits, const std::string& folder,
                                        Files& files) {
  const Result<std::string> name = library_name(folder, files);
  if (!name) return failure(name.error());
  if (!robot.stance()) return failure(robot.stance().error());
  const Result<Robot> limited =
      check_size(robot).and_then([&] { return validate(calibration); }).and_then([&] {
        return limited_by(robot, calibration);
      });
  if (!limited) return failure(limited.error());
  const Result<std::vector<Gait>> suitable = suitable_gaits(*limited, gaits);
  if (!suitable) return failure(suitable.error());

  const bool is_on_i2c = calibration.controller.protocol == ServoProtocol::kPca9685;
  const auto filled = [&](std::string_view file) { return filled_in(file, *name, is_on_i2c); };
  std::vector<std::pair<std::string, std::string>> contents{
      {kRobotHeader, detail::robot_source(*limited, calibration, *suitable)},
      {"src/Tarsus.cpp", detail::in_single_precision(detail::firmware_file("Tarsus.cpp"))},
      {"src/Tarsus.h", filled("Tarsus.h")},
      {"src/TarsusArduino.h", filled("TarsusArduino.h")},
      {"src/" + *name + ".h", filled("Name.h")},
      {"src/tl/expected.hpp", std::string(detail::firmware_file("expected.hpp"))},
      {"library.properties", filled("library.properties")},
      {"library.json", filled("library.json")}};
  if (files.kind_of(joined(folder, kExample)) == Files::Kind::kAbsent)
    contents.emplace_back(kExample, filled("Walk.ino"));
  for (const auto& [file, text] : contents) {
    const std::string path = joined(folder, file);
    const Result<void> written = files.make_folder(folder_of(path)).and_then([&, &bytes = text] {
      return files.write(path, std::as_bytes(std::span(bytes)));
    });
    if (!written) return failure(written.error());
  }
  FirmwareLibrary library{.name = *name, .notes = stale_parts(folder, *name, is_on_i2c, files)};
  for (const Gait& gait : *suitable) library.gaits.push_back(gait.name);
  return library;
}

}  // namespace tarsus
