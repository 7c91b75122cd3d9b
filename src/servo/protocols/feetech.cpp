#include <algorithm>
#include <array>
#include <cmath>

#include "servo/gate.hpp"
#include "servo/protocols/driver.hpp"

// The STS and SMS series. The SCS series has another table and the other byte order, and the HLS
// series takes the goal's time for its torque.
//
// A reply does not say what was read. So each read has a size of its own, and a late reply fits no
// other. None is of two bytes, for then the echo of the question would have the form of its reply.

namespace tarsus::detail {
namespace {

class Feetech final : public ServoDriver {
 public:
  Feetech(const Calibration& calibration, ServoBus& bus) : ServoDriver(bus) {
    for (const Servo& servo : calibration.servos) {
      const double ticks =
          servo.max_speed / ServoGate(servo, calibration.controller).coarsest_tick();
      // Never 0, which means no limit.
      ticks_a_second_[servo.channel] = static_cast<int>(std::clamp(ticks + 1e-6, 1.0, 32767.0));
    }
  }

  Result<ServoReading> probe(int id) override {
    const Result<Registers> stored = read(id, kModel, kLeastVoltage + 1 - kModel);
    if (!stored) return failure(stored.error());
    if (const int series = stored->at(kModel, 1); series != kSts && series != kSms) {
      return failure(ErrorCode::kBadInput, "id " + std::to_string(id) + " has the model number " +
                                               std::to_string(stored->at(kModel, 2)) +
                                               ", which is not of the STS or SMS series. Others, "
                                               "such as SCS and HLS, would misread the commands");
    }
    const Result<Registers> mode = read(id, kMode, 1);
    if (!mode) return failure(mode.error());
    if (mode->at(kMode, 1) != 0) {
      return failure(ErrorCode::kBadInput, "id " + std::to_string(id) + " is in mode " +
                                               std::to_string(mode->at(kMode, 1)) +
                                               ". Set it to 0, position");
    }
    return examine(id).map([&](const ServoHealth& health) {
      ServoReading reading{
          .health = health,
          .ratings = {static_cast<double>(stored->at(kMostHeat, 1)),
                      stored->at(kLeastVoltage, 1) / 10.0, stored->at(kMostVoltage, 1) / 10.0}};
      // Limits of 0 and 0 mean none.
      if (stored->at(kAngleLimits, 4) == 0) return reading;
      reading.lowest = stored->at(kAngleLimits, 2);
      reading.highest = stored->at(kAngleLimits + 2, 2);
      return reading;
    });
  }

  // The goal goes first, so that neither the torque nor more acceleration serves an old one.
  Result<void> switch_on(ServoTarget target) override {
    if (auto aimed = move({&target, 1}, 0); !aimed) return aimed;
    if (auto lifted = lift_acceleration_cap(target); !lifted) return lifted;
    return write_byte({&target, 1}, kTorqueEnable, 1);
  }

  Result<void> put_move(std::span<const ServoTarget> targets, double /*seconds*/) override {
    put_all(targets, kAcceleration, 7, [&](ServoTarget target) {
      // No limit on acceleration, which would make it trail the frames; and no time.
      wire().put({0, target.tick, target.tick >> 8, 0, 0});
      wire().put_number(ticks_a_second_[target.channel], 2);
    });
    return {};
  }

  [[nodiscard]] int health_parts() const noexcept override { return 1; }

  Result<void> switch_off(std::span<const ServoTarget> targets) override {
    return write_byte(targets, kTorqueEnable, 0);
  }

 private:
  static constexpr int kHeader = 0xFF;
  static constexpr int kBroadcast = 0xFE;
  static constexpr int kRead = 0x02;
  static constexpr int kSyncWrite = 0x83;
  static constexpr int kSign = 0x8000;
  static constexpr int kSms = 8;
  static constexpr int kSts = 9;
  static constexpr int kMostAcceleration = 254;
  static constexpr int kLongestPacket = 250;

  static constexpr int kModel = 3;
  static constexpr int kAngleLimits = 9;
  static constexpr int kMostHeat = 13;
  static constexpr int kMostVoltage = 14;
  static constexpr int kLeastVoltage = 15;
  static constexpr int kMode = 33;
  static constexpr int kTorqueEnable = 40;
  static constexpr int kAcceleration = 41;
  static constexpr int kLock = 55;
  static constexpr int kPresentPosition = 56;
  static constexpr int kPresentLoad = 60;
  static constexpr int kPresentVoltage = 62;
  static constexpr int kPresentHeat = 63;
  static constexpr int kStatus = 65;
  static constexpr int kSpeedCap = 84;
  static constexpr int kAccelerationCap = 85;
  static constexpr int kAccelerationFactor = 86;
  static constexpr int kHealthSize = kStatus + 1 - kPresentPosition;

  void put_all(std::span<const ServoTarget> targets, int address, int size,
               FunctionRef<void(ServoTarget)> put_data) {
    while (!targets.empty()) {
      const int count =
          std::min(static_cast<int>(targets.size()), (kLongestPacket - 8) / (size + 1));
      const std::size_t start = wire().bytes.size();
      wire().put({kHeader, kHeader, kBroadcast, (size + 1) * count + 4, kSyncWrite, address, size});
      for (const ServoTarget target : targets.first(count)) {
        wire().put({target.channel});
        put_data(target);
      }
      wire().put_checksum(start + 2);
      targets = targets.subspan(count);
    }
  }

  Result<void> write_byte(std::span<const ServoTarget> targets, int address, int value) {
    put_all(targets, address, 1, [&](ServoTarget) { wire().put({value}); });
    return wire().send();
  }

  void put_read(int id, int address, int size) {
    const std::size_t start = wire().bytes.size();
    wire().put({kHeader, kHeader, id, 4, kRead, address, size});
    wire().put_checksum(start + 2);
  }

  static bool parse_reply(Octets heard, int id, std::size_t size, Registers& reply) {
    if (heard.size() < size + 6 || heard[0] != kHeader || heard[1] != kHeader || heard[2] != id ||
        heard[3] != size + 2 || heard[size + 5] != inverted_sum(heard.subspan(2, size + 3))) {
      return false;
    }
    reply.error = heard[4];
    std::ranges::copy(heard.subspan(5, size), reply.data.begin());
    return true;
  }

  Result<Registers> read(int id, int address, int size) {
    put_read(id, address, size);
    Registers reply{address};
    return wire()
        .ask_servo(id, [&](Octets heard) { return parse_reply(heard, id, size, reply); })
        .map([&] { return reply; });
  }

  /// Asked for no limit, it still accelerates by no more than its cap times its factor.
  Result<void> lift_acceleration_cap(ServoTarget target) {
    for (int attempt = 0; wire().can_read(); ++attempt) {
      const Result<Registers> caps = read(target.channel, kSpeedCap, 3);
      if (!caps) return failure(caps.error());
      const int cap = caps->at(kAccelerationCap, 1);
      if (cap == 0 || cap * std::max(caps->at(kAccelerationFactor, 1), 1) >= kMostAcceleration)
        break;
      if (attempt == 3) {
        return failure(
            ErrorCode::kBadInput,
            "id " + std::to_string(target.channel) + " keeps its acceleration capped at " +
                std::to_string(cap) +
                ", and would trail its goals. Set register 85 to 254 with Feetech's FD program");
      }
      // While it is locked, a change lasts only until it is switched off.
      if (auto locked = write_byte({&target, 1}, kLock, 1); !locked) return locked;
      if (auto set = write_byte({&target, 1}, kAccelerationCap, kMostAcceleration); !set)
        return set;
    }
    return {};
  }

  static const char* fault_in(int status) {
    constexpr std::array kFaults{"a fault of voltage",    "a fault of its angle sensor",
                                 "too much heat",         "too much current",
                                 "an angle out of range", "an overload"};
    for (std::size_t bit = kFaults.size(); bit-- > 0;) {
      if (((status >> bit) & 1) != 0) return kFaults[bit];
    }
    return status == 0 ? nullptr : "a fault";
  }

  void put_query(HealthQuery query) override {
    put_read(query.channel, kPresentPosition, kHealthSize);
  }

  bool parse_health(Octets heard, HealthQuery query, ServoHealth& health) override {
    Registers reply{kPresentPosition};
    if (!parse_reply(heard, query.channel, kHealthSize, reply)) return false;
    const int position = reply.at(kPresentPosition, 2);
    health = {.tick = (position & kSign) != 0 ? -(position & ~kSign) : position,
              .celsius = reply.at(kPresentHeat, 1),
              .volts = reply.at(kPresentVoltage, 1) / 10.0,
              // Bit 10 is its direction.
              .load = (reply.at(kPresentLoad, 2) & 0x3FF) / 1000.0,
              .fault = fault_in(reply.error | reply.at(kStatus, 1))};
    return true;
  }

  std::array<int, 256> ticks_a_second_{};
};

}  // namespace

std::unique_ptr<ServoDriver> make_feetech(const Calibration& calibration, ServoBus& bus,
                                          ServoClock&) {
  return std::make_unique<Feetech>(calibration, bus);
}

}  // namespace tarsus::detail
