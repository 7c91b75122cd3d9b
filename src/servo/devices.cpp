#include "servo/devices.hpp"

#include <algorithm>
#include <array>

#include "tarsus/core/messages.hpp"
#include "tarsus/core/text.hpp"

namespace tarsus {
namespace {

// Half a turn from 500 to 2500 microseconds.
constexpr double kHobbyServoSlope = kPi / 2000;
constexpr double kTwelveBitSlope = 2 * kPi / 4096;

// clang-format off
constexpr std::array kBoardBauds{9600, 38'400, 115'200};
constexpr std::array kDynamixelBauds{
    57'600, 1'000'000, 115'200, 2'000'000, 3'000'000, 4'000'000, 4'500'000, 9600};
constexpr std::array kLx16aBauds{115'200};
constexpr std::array kFeetechBauds{
    1'000'000, 115'200, 500'000, 250'000, 128'000, 76'800, 57'600, 38'400};

// In the order of ServoProtocol.
constexpr std::array<ServoDevice, 6> kDevices{{
    {"ssc32", true, 115'200, 32, {500, 2500}, {500, 2500}, 1500, kHobbyServoSlope, 5, 8,
     5, kBoardBauds},
    {"maestro", true, 115'200, 24, {64, 4080}, {992, 2000}, 1500, kHobbyServoSlope, 0, 4,
     2, kBoardBauds},
    {"pca9685", true, 100'000, 16, {64, 4080}, {500, 2500}, 1500, kHobbyServoSlope, 0, 6,
     0, {}},
    {"dynamixel", false, 57'600, 253, {0, 4095}, {0, 4095}, 2048, kTwelveBitSlope, 14, 5,
     48, kDynamixelBauds},
    {"lx16a", false, 115'200, 254, {0, 1000}, {0, 1000}, 500, 0.24 * kDegree, 6, 10,
     14, kLx16aBauds},
    {"feetech", false, 1'000'000, 253, {0, 4095}, {0, 4095}, 2048, kTwelveBitSlope, 8, 9,
     24, kFeetechBauds},
}};
// clang-format on

}  // namespace

const ServoDevice& device_of(ServoProtocol protocol) noexcept {
  return kDevices[static_cast<std::size_t>(protocol)];
}

std::unique_ptr<detail::ServoDriver> detail::make_driver(const Calibration& calibration,
                                                         ServoBus& bus, ServoClock& clock) {
  // In the order of ServoProtocol.
  constexpr std::array kMakers{make_ssc32,     make_maestro, make_pca9685,
                               make_dynamixel, make_lx16a,   make_feetech};
  const ServoProtocol protocol = calibration.controller.protocol;
  auto driver = kMakers[static_cast<std::size_t>(protocol)](calibration, bus, clock);
  // Twice over, for the bytes that Dynamixel's protocol stuffs in.
  const ServoDevice& device = device_of(protocol);
  driver->reserve(2 * (device.bytes_per_frame + device.bytes_per_query +
                       device.bytes_per_servo * calibration.servos.size()));
  return driver;
}

std::optional<Error> detail::at_another_baud(const ServoController& controller, int channel,
                                             ServoDriver& driver, ServoBus& bus) {
  if (driver.answers(channel).value_or(true)) return std::nullopt;
  const ServoDevice& device = device_of(controller.protocol);
  const auto found = std::ranges::find_if(device.bauds, [&](int baud) {
    return baud != controller.baud && bus.set_baud(baud) && driver.answers(channel).value_or(false);
  });
  bus.set_baud(controller.baud);
  if (found == device.bauds.end()) return std::nullopt;
  const std::string wanted = std::to_string(controller.baud);
  return Error(ErrorCode::kBadInput,
               (device.pulses ? "the board" : "id " + std::to_string(channel)) + " answers at " +
                   std::to_string(*found) + " baud, not at " + wanted + ". Set it to " + wanted +
                   (controller.protocol == ServoProtocol::kSsc32 ? " with its Baud button" : "") +
                   ", or give `baud` " + std::to_string(*found));
}

Result<ValueRange> stored_range(const Calibration& calibration, int channel, ServoBus& bus,
                                ServoClock& clock) {
  const ValueRange range = calibration.controller.range;
  if (device_of(calibration.controller.protocol).pulses || !bus.can_read()) return range;
  const auto driver = detail::make_driver(calibration, bus, clock);
  return driver->probe(channel)
      .map_error([&](const Error& error) {
        return detail::at_another_baud(calibration.controller, channel, *driver, bus)
            .value_or(error);
      })
      .map([&](const detail::ServoReading& reading) {
        return ValueRange{std::max<double>(range.lowest, reading.lowest),
                          std::min<double>(range.highest, reading.highest)};
      });
}

double detail::ticks_per_value(const ServoController& controller, int channel) noexcept {
  if (controller.protocol == ServoProtocol::kMaestro) return 4;
  if (controller.protocol != ServoProtocol::kPca9685) return 1;
  const PwmBoard& board = controller.boards[channel / device_of(controller.protocol).channels];
  return board.clock / 1e6 / (pca9685_prescale(board) + 1);
}

JointRange travel_within(const Servo& servo, ValueRange range) noexcept {
  const double a = servo.angle_at(range.lowest);
  const double b = servo.angle_at(range.highest);
  return {std::min(a, b), std::max(a, b)};
}

std::string_view name_of(ServoProtocol protocol) noexcept { return device_of(protocol).name; }

Result<ServoProtocol> parse_protocol(std::string_view name) {
  std::vector<std::string> known;
  for (const ServoDevice& device : kDevices) {
    if (detail::equals_ignoring_case(name, device.name)) {
      return static_cast<ServoProtocol>(known.size());
    }
    known.emplace_back(device.name);
  }
  return failure(ErrorCode::kInvalidArgument,
                 "there is no protocol '" + std::string(name) + "'" + detail::suggest(name, known));
}

ServoController default_controller(ServoProtocol protocol) {
  const ServoDevice& device = device_of(protocol);
  ServoController controller{.protocol = protocol, .baud = device.baud, .range = device.usual};
  if (protocol == ServoProtocol::kPca9685) controller.boards.emplace_back();
  return controller;
}

}  // namespace tarsus
