#include <algorithm>
#include <cmath>

#include "servo/protocols/driver.hpp"

namespace tarsus::detail {
namespace {

class Pca9685 final : public ServoDriver {
 public:
  Pca9685(std::span<const PwmBoard> boards, ServoBus& bus, ServoClock& clock)
      : ServoDriver(bus), boards_(boards), clock_(&clock) {}

  Result<void> open() override {
    for (const PwmBoard& board : boards_) {
      const Result<bool> running = is_running(board);
      if (!running) return failure(running.error());
      // Setting it up again would drop a robot that it is holding up.
      if (*running) continue;
      if (auto woken = wake(board); !woken) return woken;
    }
    return {};
  }

  Result<ServoReading> probe(int channel) override {
    const Result<int> on = read(address_of(channel), register_of(channel), 2);
    if (!on) return failure(on.error());
    const Result<int> off = read(address_of(channel), register_of(channel) + 2, 2);
    if (!off) return failure(off.error());
    if (((*on | *off) & kFully) != 0 || *on == *off) return ServoReading{};
    return ServoReading{{(*off - *on) & (kFully - 1)}};
  }

  Result<void> switch_on(ServoTarget target) override { return move({&target, 1}, 0); }

  Result<void> put_move(std::span<const ServoTarget> targets, double /*seconds*/) override {
    while (!targets.empty()) {
      const int first = targets.front().channel;
      const std::size_t count =
          std::min<std::size_t>(run_of_channels(targets), kChannels - first % kChannels);
      wire().put({register_of(first)});
      for (const ServoTarget target : targets.first(count)) {
        wire().put_number(0, 2);
        wire().put_number(target.tick, 2);
      }
      if (auto sent = wire().send(address_of(first)); !sent) return sent;
      targets = targets.subspan(count);
    }
    return {};
  }

  Result<void> switch_off(std::span<const ServoTarget> targets) override {
    // A board that is lost must not keep the others on.
    Result<void> outcome;
    for (const ServoTarget target : targets) {
      if (auto sent = switch_on({target.channel, kFully}); !sent) outcome = sent;
    }
    return outcome;
  }

 private:
  static constexpr int kChannels = 16;
  static constexpr int kMode1 = 0x00;
  static constexpr int kMode2 = 0x01;
  static constexpr int kAllOffHigh = 0xFD;
  static constexpr int kPrescale = 0xFE;
  static constexpr int kSleep = 0x10;
  static constexpr int kAutoIncrement = 0x20;
  static constexpr int kRestart = 0x80;
  static constexpr int kTotemPole = 0x04;
  /// In a channel's on or off time: always on, or always off.
  static constexpr int kFully = 0x1000;
  static constexpr double kOscillatorStart = 0.005;

  static int register_of(int channel) { return 6 + 4 * (channel % kChannels); }
  [[nodiscard]] int address_of(int channel) const { return boards_[channel / kChannels].address; }

  Result<int> read(int address, int first_register, std::size_t size) {
    wire().put({first_register});
    const auto value = wire().ask_number(size, address);
    if (!value) return failure(value.error());
    if (!*value) return failure(ErrorCode::kIo, "no board answers at 0x" + hex_byte(address));
    return **value;
  }

  Result<bool> is_running(const PwmBoard& board) {
    if (!wire().can_read()) return false;
    const Result<int> mode = read(board.address, kMode1, 1);
    if (!mode) return failure(mode.error());
    if ((*mode & (kSleep | kAutoIncrement)) != kAutoIncrement) return false;
    return read(board.address, kPrescale, 1).map([&](int prescale) {
      return prescale == pca9685_prescale(board);
    });
  }

  // The prescaler can only be set asleep. Old pulses would change length with it, so they go first.
  Result<void> wake(const PwmBoard& board) {
    for (const auto& [where, value] : {std::pair{kAllOffHigh, kFully >> 8},
                                       {kMode1, kSleep},
                                       {kPrescale, pca9685_prescale(board)},
                                       {kMode2, kTotemPole},
                                       {kMode1, kAutoIncrement}}) {
      wire().put({where, value});
      if (auto sent = wire().send(board.address); !sent) return sent;
    }
    clock_->sleep_until(clock_->now() + kOscillatorStart);
    wire().put({kMode1, kRestart | kAutoIncrement});
    return wire().send(board.address);
  }

  std::span<const PwmBoard> boards_;
  ServoClock* clock_;
};

}  // namespace

int pca9685_prescale(const PwmBoard& board) noexcept {
  return static_cast<int>(std::lround(board.clock / (4096 * 50))) - 1;
}

std::unique_ptr<ServoDriver> make_pca9685(const Calibration& calibration, ServoBus& bus,
                                          ServoClock& clock) {
  return std::make_unique<Pca9685>(calibration.controller.boards, bus, clock);
}

}  // namespace tarsus::detail
