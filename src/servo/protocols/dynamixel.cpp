#include <algorithm>
#include <array>
#include <cmath>

#include "servo/protocols/driver.hpp"

// Protocol 2.0, with the control table of the X series and of the MX series' 2.0 firmware.
// A reply does not say what was read. So each read has a size of its own, and a late reply fits no
// other.

namespace tarsus::detail {
namespace {

class Dynamixel final : public ServoDriver {
 public:
  explicit Dynamixel(ServoBus& bus) : ServoDriver(bus) {}

  Result<ServoReading> probe(int id) override {
    const Result<Registers> modes = read(id, kDriveMode, 2);
    if (!modes) return failure(modes.error());
    if (const int mode = modes->at(kOperatingMode, 1); mode != kPositionControl) {
      return failure(ErrorCode::kBadInput,
                     "id " + std::to_string(id) + " is in operating mode " + std::to_string(mode) +
                         ". Set it to 3, position control, with Dynamixel Wizard");
    }
    const Result<Registers> homing = read(id, kHomingOffset, 4);
    if (!homing) return failure(homing.error());
    const Result<Registers> ratings = read(id, kMostHeat, 5);
    if (!ratings) return failure(ratings.error());
    const Result<Registers> limits = read(id, kMaxPosition, 8);
    if (!limits) return failure(limits.error());
    Result<ServoHealth> health = examine(id);
    if (!health) return failure(health.error());
    if (!health->tick) return of_another_series(id, kPresentPwm);

    // In this mode it ignores a larger offset.
    const int stored = homing->at(kHomingOffset, 4);
    const int offset = stored >= -1024 && stored <= 1024 ? stored : 0;
    // While its torque is off it counts whole turns, which it forgets when that comes on.
    health->tick = (((*health->tick & 4095) - offset) & 4095) + offset;
    return ServoReading{
        *health,
        limits->at(kMinPosition, 4),
        limits->at(kMaxPosition, 4),
        {static_cast<double>(ratings->at(kMostHeat, 1)), ratings->at(kLeastVoltage, 2) / 10.0,
         ratings->at(kMostVoltage, 2) / 10.0}};
  }

  // Another program may have left a watchdog, which once tripped refuses every goal, and a profile,
  // with which the servo trails them. The goal goes before the rest, so that neither the torque nor
  // the full speed serves an old one.
  Result<void> switch_on(ServoTarget target) override {
    return clear(target, kBusWatchdog, 1, "bus watchdog")
        .and_then([&] { return move({&target, 1}, 0); })
        .and_then([&] { return clear(target, kProfile, 8, "profile"); })
        .and_then([&] { return write_all({&target, 1}, kTorqueEnable, 1, 1); });
  }

  Result<void> put_move(std::span<const ServoTarget> targets, double /*seconds*/) override {
    put_all(targets, kGoalPosition, 4,
            [&](ServoTarget target) { wire().put_number(target.tick, 4); });
    return {};
  }

  [[nodiscard]] int health_parts() const noexcept override { return 1; }

  Result<void> switch_off(std::span<const ServoTarget> targets) override {
    return write_all(targets, kTorqueEnable, 1, 0);
  }

 private:
  static constexpr int kBroadcast = 0xFE;
  static constexpr int kRead = 0x02;
  static constexpr int kStatus = 0x55;
  static constexpr int kSyncWrite = 0x83;
  static constexpr int kAlert = 0x80;
  static constexpr int kPositionControl = 3;

  static constexpr int kDriveMode = 10;
  static constexpr int kOperatingMode = 11;
  static constexpr int kHomingOffset = 20;
  static constexpr int kMostHeat = 31;
  static constexpr int kMostVoltage = 32;
  static constexpr int kLeastVoltage = 34;
  static constexpr int kMaxPosition = 48;
  static constexpr int kMinPosition = 52;
  static constexpr int kTorqueEnable = 64;
  static constexpr int kBusWatchdog = 98;
  /// Its acceleration, and then its velocity.
  static constexpr int kProfile = 108;
  static constexpr int kGoalPosition = 116;
  static constexpr int kPresentPwm = 124;
  static constexpr int kPresentPosition = 132;
  static constexpr int kPresentVoltage = 144;
  static constexpr int kPresentHeat = 146;
  static constexpr int kHealthSize = kPresentHeat + 1 - kPresentPwm;
  static constexpr double kFullPwm = 885;

  static constexpr std::array<std::uint8_t, 4> kHeader{0xFF, 0xFF, 0xFD, 0x00};
  /// The header, the id and the length come before it.
  static constexpr std::size_t kBody = 7;

  static int crc_of(Octets bytes) {
    unsigned crc = 0;
    for (const std::uint8_t byte : bytes) {
      crc ^= unsigned{byte} << 8U;
      for (int bit = 0; bit < 8; ++bit) crc = (crc << 1U) ^ ((crc & 0x8000U) != 0 ? 0x8005U : 0U);
    }
    return static_cast<int>(crc & 0xFFFFU);
  }

  /// Whether the three bytes before `end` look like a header, and so are followed by a filler.
  static bool is_stuffed_at(Octets packet, std::size_t end) {
    return end >= kBody + 3 &&
           std::ranges::equal(packet.subspan(end - 3, 3), Octets(kHeader).first(3));
  }

  /// Takes a reply of `size` bytes, or a refusal, which has none.
  static bool parse_status(Octets heard, int id, std::size_t size, Registers& reply) {
    if (heard.size() < kBody + 4 || !std::ranges::equal(heard.first(4), kHeader)) return false;
    const std::size_t end = kBody + little_endian(heard.subspan(5, 2));
    if (heard[4] != id || heard[kBody] != kStatus || end < kBody + 4 ||
        end > std::min(heard.size(), Wire::kLongestReply) ||
        crc_of(heard.first(end - 2)) != little_endian(heard.subspan(end - 2, 2))) {
      return false;
    }
    reply.error = heard[kBody + 1];
    std::size_t count = 0;
    for (std::size_t i = kBody + 2; i < end - 2; ++i) {
      if (!is_stuffed_at(heard, i)) reply.data[count++] = heard[i];
    }
    return count == size || is_refusal(reply);
  }

  static bool is_refusal(const Registers& reply) { return (reply.error & ~kAlert) != 0; }

  /// Returns where it starts.
  std::size_t begin_packet(int id, int instruction, int address, int size) {
    const std::size_t start = wire().bytes.size();
    for (const int byte : kHeader) wire().put({byte});
    wire().put({id, 0, 0, instruction});
    wire().put_number(address, 2);
    wire().put_number(size, 2);
    return start;
  }

  void end_packet(std::size_t start) {
    std::vector<std::uint8_t>& bytes = wire().bytes;
    for (std::size_t end = start + kBody; end <= bytes.size(); ++end) {
      if (is_stuffed_at(Octets(bytes).subspan(start), end - start)) {
        bytes.insert(bytes.begin() + static_cast<std::ptrdiff_t>(end), 0xFD);
      }
    }
    const std::size_t length = bytes.size() - start - kBody + 2;
    bytes[start + 5] = static_cast<std::uint8_t>(length);
    bytes[start + 6] = static_cast<std::uint8_t>(length >> 8U);
    wire().put_number(crc_of(Octets(bytes).subspan(start)), 2);
  }

  void put_all(std::span<const ServoTarget> targets, int address, int size,
               FunctionRef<void(ServoTarget)> put_data) {
    const std::size_t start = begin_packet(kBroadcast, kSyncWrite, address, size);
    for (const ServoTarget target : targets) {
      wire().put({target.channel});
      put_data(target);
    }
    end_packet(start);
  }

  /// Writes `byte` to `size` addresses of each servo.
  Result<void> write_all(std::span<const ServoTarget> targets, int address, int size, int byte) {
    put_all(targets, address, size, [&](ServoTarget) {
      for (int i = 0; i < size; ++i) wire().put({byte});
    });
    return wire().send();
  }

  static tl::unexpected<Error> of_another_series(int id, int address) {
    return failure(ErrorCode::kBadInput, "id " + std::to_string(id) + " will not read address " +
                                             std::to_string(address) +
                                             ": it is not of the X or MX series");
  }

  Result<Registers> read(int id, int address, int size) {
    end_packet(begin_packet(id, kRead, address, size));
    Registers reply{address};
    const Result<void> asked =
        wire().ask_servo(id, [&](Octets heard) { return parse_status(heard, id, size, reply); });
    if (!asked) return failure(asked.error());
    if (!is_refusal(reply)) return reply;
    // Firmware before version 38 has no watchdog.
    if (address == kBusWatchdog) return Registers{address};
    return of_another_series(id, address);
  }

  /// A write to all is not acknowledged, so it is read back.
  Result<void> clear(ServoTarget target, int address, int size, const char* name) {
    for (int attempt = 0; wire().can_read(); ++attempt) {
      // The position limits are 8 bytes too, so the profile is read with the goal behind it.
      const Result<Registers> now = read(target.channel, address, size == 8 ? 12 : size);
      if (!now) return failure(now.error());
      if (std::ranges::count(Octets(now->data).first(size), 0) == size) break;
      if (attempt == 3) {
        return failure(ErrorCode::kBadInput, "id " + std::to_string(target.channel) +
                                                 " will not clear its " + name +
                                                 ". Switch it off and on");
      }
      if (auto written = write_all({&target, 1}, address, size, 0); !written) return written;
    }
    return {};
  }

  void put_query(HealthQuery query) override {
    end_packet(begin_packet(query.channel, kRead, kPresentPwm, kHealthSize));
  }

  bool parse_health(Octets heard, HealthQuery query, ServoHealth& health) override {
    Registers reply{kPresentPwm};
    if (!parse_status(heard, query.channel, kHealthSize, reply)) return false;
    if ((reply.error & kAlert) != 0) {
      health.fault =
          "a hardware error, such as overload or heat. Remove the cause, and switch it off and on";
    }
    if (is_refusal(reply)) return true;
    health.tick = reply.at(kPresentPosition, 4);
    health.celsius = reply.at(kPresentHeat, 1);
    health.volts = reply.at(kPresentVoltage, 2) / 10.0;
    // Address 126 is a load in some models and a current in others. The PWM is the same in all.
    health.load = std::abs(static_cast<std::int16_t>(reply.at(kPresentPwm, 2))) / kFullPwm;
    return true;
  }
};

}  // namespace

std::unique_ptr<ServoDriver> make_dynamixel(const Calibration&, ServoBus& bus, ServoClock&) {
  return std::make_unique<Dynamixel>(bus);
}

}  // namespace tarsus::detail
