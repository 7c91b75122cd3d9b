#include <array>
#include <cmath>

#include "servo/protocols/driver.hpp"

// An LX-16A has no word for its faults: SERVO_LED_ERROR_READ gives only which of them would light
// its LED. So heat and voltage are held against its limits, and a stall shows in its position.

namespace tarsus::detail {
namespace {

class Lx16a final : public ServoDriver {
 public:
  explicit Lx16a(ServoBus& bus) : ServoDriver(bus) {}

  Result<ServoReading> probe(int id) override {
    std::array values{kReadMode, kReadLimits, kReadVoltageLimits, kReadHeatLimit};
    for (int& value : values) {
      const int command = value;
      put_packet(id, command, {});
      const Result<void> asked = wire().ask_servo(id, [&](Octets heard) {
        const std::optional<int> reply = parse_reply(heard, id, command);
        value = reply.value_or(0);
        return reply.has_value();
      });
      if (!asked) return failure(asked.error());
    }
    const auto [mode, limits, millivolts, celsius] = values;
    if ((mode & 0xFF) != 0) {
      return failure(ErrorCode::kBadInput,
                     "id " + std::to_string(id) + " is in motor mode. Set it to servo mode");
    }
    const ServoRatings ratings{static_cast<double>(celsius), (millivolts & 0xFFFF) / 1000.0,
                               (millivolts >> 16) / 1000.0};
    return examine(id).map([&, range = limits](const ServoHealth& health) {
      return ServoReading{health, range & 0xFFFF, range >> 16, ratings};
    });
  }

  [[nodiscard]] int health_parts() const noexcept override { return kHealthReads.size(); }

  Result<void> switch_on(ServoTarget target) override {
    put_target(kMoveNow, target, kSwitchOnMilliseconds);
    put_packet(target.channel, kLoad, {1});
    return wire().send();
  }

  // There is no packet for a group: each is told its move, and then all are told to start.
  Result<void> put_move(std::span<const ServoTarget> targets, double seconds) override {
    const auto milliseconds = static_cast<int>(std::lround(seconds * 1000));
    for (const ServoTarget target : targets) put_target(kMoveLater, target, milliseconds);
    put_packet(kBroadcast, kStartMoves, {});
    return {};
  }

  Result<void> switch_off(std::span<const ServoTarget> targets) override {
    for (const ServoTarget target : targets) put_packet(target.channel, kLoad, {0});
    return wire().send();
  }

 private:
  static constexpr int kHeader = 0x55;
  static constexpr int kBroadcast = 0xFE;
  static constexpr int kMoveNow = 1;
  static constexpr int kMoveLater = 7;
  static constexpr int kStartMoves = 11;
  static constexpr int kReadLimits = 21;
  static constexpr int kReadVoltageLimits = 23;
  static constexpr int kReadHeatLimit = 25;
  static constexpr int kReadHeat = 26;
  static constexpr int kReadVoltage = 27;
  static constexpr int kReadPosition = 28;
  static constexpr int kReadMode = 30;
  static constexpr int kLoad = 31;
  static constexpr int kSwitchOnMilliseconds = 200;
  /// The position last, so that it is fresh when it is judged.
  static constexpr std::array kHealthReads{kReadHeat, kReadVoltage, kReadPosition};

  void put_packet(int id, int command, std::initializer_list<int> parameters) {
    const std::size_t start = wire().bytes.size();
    wire().put({kHeader, kHeader, id, static_cast<int>(parameters.size()) + 3, command});
    wire().put(parameters);
    wire().put_checksum(start + 2);
  }

  void put_target(int command, ServoTarget target, int milliseconds) {
    put_packet(target.channel, command,
               {target.tick, target.tick >> 8, milliseconds, milliseconds >> 8});
  }

  /// A reply names its command, and differs from the question by having data.
  static std::optional<int> parse_reply(Octets heard, int id, int command) {
    if (heard.size() < 7 || heard[0] != kHeader || heard[1] != kHeader || heard[2] != id ||
        heard[3] < 4 || heard[3] > 7 || heard[4] != command) {
      return {};
    }
    const std::size_t size = heard[3] - 3U;
    if (heard.size() < size + 6 || heard[size + 5] != inverted_sum(heard.subspan(2, size + 3))) {
      return {};
    }
    return little_endian(heard.subspan(5, size));
  }

  void put_query(HealthQuery query) override {
    put_packet(query.channel, kHealthReads[query.part], {});
  }

  bool parse_health(Octets heard, HealthQuery query, ServoHealth& health) override {
    const int command = kHealthReads[query.part];
    const std::optional<int> value = parse_reply(heard, query.channel, command);
    if (!value) return false;
    if (command == kReadHeat) health.celsius = *value;
    if (command == kReadVoltage) health.volts = *value / 1000.0;
    if (command == kReadPosition) health.tick = static_cast<std::int16_t>(*value);
    return true;
  }
};

}  // namespace

std::unique_ptr<ServoDriver> make_lx16a(const Calibration&, ServoBus& bus, ServoClock&) {
  return std::make_unique<Lx16a>(bus);
}

}  // namespace tarsus::detail
