#include <algorithm>
#include <cmath>

#include "config/robot/measures.hpp"
#include "tarsus/config/calibration.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/text/toml.hpp"

namespace tarsus {
namespace {

constexpr detail::MeasureKind kSlideSpeedMeasure{parse_speed, 2, "\"50mm/s\"", false};

std::optional<int> read_whole_number(const Table& table, std::string_view key) {
  const std::optional<std::int64_t> number = table.integer(key);
  if (!number) return std::nullopt;
  if (*number > -100'000'000 && *number < 100'000'000) return static_cast<int>(*number);
  table.fail(key, "this number is too large");
  return std::nullopt;
}

ServoController read_servo_controller(const Table& table) {
  table.require("protocol");
  const Result<ServoProtocol> protocol = parse_protocol(table.text("protocol").value_or("ssc32"));
  if (!protocol) table.fail("protocol", protocol.error().message());
  ServoController controller = default_controller(protocol.value_or(ServoProtocol::kSsc32));
  controller.baud = read_whole_number(table, "baud").value_or(controller.baud);
  controller.rate = table.number("rate");
  if (const auto range = detail::read_tuple(table, "range", 2, "lowest, highest")) {
    controller.range = {range->number("0").value_or(0), range->number("1").value_or(0)};
  }
  if (table.has("boards")) controller.boards.clear();
  for (const Table& entry : table.tables("boards")) {
    entry.require("address");
    PwmBoard& board = controller.boards.emplace_back();
    board.address = read_whole_number(entry, "address").value_or(board.address);
    board.clock = entry.number("clock").value_or(board.clock);
  }
  return controller;
}

std::vector<ServoPoint> read_servo_points(const Table& table, std::string_view key,
                                          const detail::MeasureKind& angle) {
  std::vector<ServoPoint> points;
  const std::optional<Table> list = table.array(key);
  if (!list) return points;
  for (const std::string& index : list->keys()) {
    if (const auto pair = detail::read_tuple(*list, index, 2, "a point is [value, angle]")) {
      points.push_back(
          {pair->number("0").value_or(0), detail::read_measure(*pair, "1", angle).value_or(0)});
    }
  }
  return points;
}

/// `guess` is the joint's nominal servo.
Servo read_servo(const Table& table, const RobotJoint& joint, const Servo& guess) {
  const detail::MeasureKind& angle =
      guess.prismatic ? detail::kOffsetMeasure : detail::kAngleMeasure;
  const detail::MeasureKind& speed =
      guess.prismatic ? kSlideSpeedMeasure : detail::kTurnRateMeasure;
  Servo servo{.joint = guess.joint, .prismatic = guess.prismatic};
  if (!joint.channel) table.require("channel");
  servo.channel = read_whole_number(table, "channel").value_or(guess.channel);
  servo.direction = read_whole_number(table, "direction").value_or(1);
  servo.zero = detail::read_measure(table, "zero", angle).value_or(0);
  table.require("points");
  servo.points = read_servo_points(table, "points", angle);
  std::ranges::sort(servo.points, {}, &ServoPoint::value);
  table.require("limits");
  if (const auto limits = detail::read_measures<2>(table, "limits", angle, "lower, upper")) {
    servo.limits = {(*limits)[0], (*limits)[1]};
  }
  if (!std::isfinite(joint.max_speed)) table.require("top_speed");
  servo.max_speed = detail::read_measure(table, "top_speed", speed).value_or(joint.max_speed);
  servo.park =
      detail::read_measure(table, "park", angle)
          .value_or(std::min(std::max(guess.park, servo.limits.lower), servo.limits.upper));
  servo.measured = table.boolean("measured").value_or(true);
  servo.progress = read_servo_points(table, "progress", angle);
  return servo;
}

/// Fills in `calibration`, and returns the place in the file of each of its servos.
std::vector<std::string> read_servos(const Table& root, const Robot& robot,
                                     Calibration& calibration) {
  const Calibration nominal = nominal_calibration(robot, default_controller(ServoProtocol::kSsc32));
  std::vector<std::string> names;
  for (const RobotJoint& joint : robot.joints()) names.push_back(joint.name);
  std::vector<std::string> places(names.size());
  calibration.servos.resize(names.size());
  for (const Table& table : root.tables("servo")) {
    const std::optional<std::string> name =
        table.require("joint") ? table.text("joint") : std::nullopt;
    const std::optional<std::size_t> joint = name ? robot.find_joint(*name) : std::nullopt;
    if (joint && places[*joint].empty()) {
      places[*joint] = table.place("joint");
      calibration.servos[*joint] =
          read_servo(table, robot.joints()[*joint], nominal.servos[*joint]);
      continue;
    }
    if (joint) {
      table.fail("joint", *name + " already has a servo, at " + places[*joint]);
    } else if (name) {
      table.fail("joint", "the robot has no joint '" + *name + "'" + detail::suggest(*name, names));
    }
    // Its other keys are not faults of their own.
    for (const std::string& key : table.keys()) static_cast<void>(table.has(key));
  }
  return places;
}

}  // namespace

Result<Calibration> read_calibration(Bytes bytes, const std::string& name, const Robot& robot) {
  const Result<Document> file = read_toml(bytes, name);
  if (!file) return failure(file.error());
  const Table root = file->root();
  root.require("controller");
  const std::optional<Table> controller = root.table("controller");
  Calibration calibration{.robot = robot};
  if (controller) calibration.controller = read_servo_controller(*controller);
  const std::vector<std::string> places = read_servos(root, robot, calibration);
  if (const auto read = file->finish(); !read) return failure(read.error());
  if (const auto valid = validate(calibration.controller); !valid) {
    return failure(valid.error().at(controller->place()));
  }

  detail::Faults faults;
  for (std::size_t i = 0; i < places.size(); ++i) {
    const Servo& servo = calibration.servos[i];
    const Servo& first = *std::ranges::find(calibration.servos, servo.channel, &Servo::channel);
    if (places[i].empty()) {
      faults.add(name, robot.joints()[i].name + " has no [[servo]]");
    } else if (const auto valid = validate(servo, calibration.controller); !valid) {
      faults.add(places[i], valid.error().at(servo.joint).message());
    } else if (&first != &servo && !first.joint.empty()) {
      faults.add(places[i], servo.joint + ": channel " + std::to_string(servo.channel) +
                                " is taken by " + first.joint);
    }
  }
  if (faults.any()) return failure(faults.result().error());
  if (const auto valid = validate(calibration); !valid) return failure(valid.error().at(name));
  return calibration;
}

}  // namespace tarsus
