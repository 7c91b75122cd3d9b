#include <algorithm>

#include "servo/protocols/pulse_board.hpp"

namespace tarsus::detail {
namespace {

class Maestro final : public PulseBoard {
 public:
  Maestro(const Calibration& calibration, ServoBus& bus)
      : PulseBoard(
            calibration, bus,
            {.name = "Maestro",
             .reply_size = 2,
             .ticks_per_reply = 1,
             .advice =
                 "Over USB, choose \"USB Dual Port\" and no CRC in its Control Center, and use the "
                 "first of its two ports. Over a UART, check its power and its TX wire"}),
        may_be_micro_(std::ranges::all_of(calibration.servos,
                                          [](const Servo& servo) { return servo.channel < 6; })) {}

  Result<void> switch_on(ServoTarget target) override { return move({&target, 1}, 0); }

  Result<void> put_move(std::span<const ServoTarget> targets, double /*seconds*/) override {
    while (!targets.empty()) {
      const std::size_t count = may_be_micro_ ? 1 : run_of_channels(targets);
      if (count == 1) {
        wire().put({kSetTarget, targets.front().channel});
      } else {
        wire().put({kSetTargets, static_cast<int>(count), targets.front().channel});
      }
      for (const ServoTarget target : targets.first(count)) {
        wire().put({target.tick & 0x7F, (target.tick >> 7) & 0x7F});
      }
      targets = targets.subspan(count);
    }
    return {};
  }

  Result<void> switch_off(std::span<const ServoTarget> targets) override {
    for (const ServoTarget target : targets) wire().put({kSetTarget, target.channel, 0, 0});
    return wire().send();
  }

 private:
  static constexpr int kBaudMark = 0xAA;
  static constexpr int kFactoryDevice = 12;
  static constexpr int kSetTarget = 0x84;
  static constexpr int kGetPosition = 0x90;
  static constexpr int kSetTargets = 0x9F;
  static constexpr int kGetErrors = 0xA1;

  // Asks for the errors, which clears them. The addressed form starts with the byte from which a
  // Maestro in its factory mode learns the baud rate.
  Result<void> greet(int patience) override {
    wire().put({kBaudMark, kFactoryDevice, kGetErrors & 0x7F});
    return wire().ask_number(2, kNoAddress, patience).map([](std::optional<int> /*errors*/) {});
  }

  void put_query(HealthQuery query) override { wire().put({kGetPosition, query.channel}); }

  /// The six-channel Micro lacks kSetTargets.
  bool may_be_micro_;
};

}  // namespace

std::unique_ptr<ServoDriver> make_maestro(const Calibration& calibration, ServoBus& bus,
                                          ServoClock&) {
  return std::make_unique<Maestro>(calibration, bus);
}

}  // namespace tarsus::detail
