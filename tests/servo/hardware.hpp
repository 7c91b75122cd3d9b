#pragma once

#include <gmock/gmock.h>

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "tarsus/servo/bus.hpp"

// Stand-ins for the devices, written from the makers' documents and sharing no code with the
// drivers. A packet that is not well formed fails the test.

namespace tarsus::test {

using Packet = std::vector<int>;

inline Packet from_hex(const std::string& text) {
  Packet packet;
  std::istringstream words(text);
  for (int byte = 0; words >> std::hex >> byte;) packet.push_back(byte);
  return packet;
}

struct StandInServo {
  /// Microseconds or a position; 0 if it gets no pulses.
  double value = 0;
  bool torque = false;
  bool wheel_mode = false;
  int fault = 0;
  int lowest = 0;
  int highest = 0;
  /// It takes goals, and does not move.
  bool jammed = false;
  int celsius = 35;
  double volts = 7.4;
  double load = 0.2;
  /// A Dynamixel's or a Feetech's control table, but for what the above say.
  std::array<int, 256> table{};
  /// A Feetech's register 85, as it would be after a power cycle; and whether it can be written.
  int stored_cap = 50;
  bool fixed_cap = false;
};

struct Goal {
  double time;
  double value;
};

class Hardware final : public ServoBus {
 public:
  Hardware(ServoProtocol protocol, ServoClock& clock) : protocol_(protocol), clock_(&clock) {}

  /// Connects a bus servo that is limp at `position`.
  void plug(int id, int position);

  Result<void> write(int address, Bytes bytes) override;
  /// A few bytes at a time, as a port may give them. It waits for up to 0.1 s.
  Result<std::size_t> read(int address, std::span<std::byte> bytes) override;
  Result<std::size_t> read_arrived(std::span<std::byte> bytes) override;
  bool set_baud(int baud) override {
    port_baud = baud;
    return true;
  }

  /// Whether a write was exactly this.
  [[nodiscard]] bool got(const std::string& hex) const { return writes.contains(from_hex(hex)); }

  std::map<int, StandInServo> servos;
  std::map<int, std::vector<Goal>> goals;
  std::set<Packet> writes;
  std::size_t write_count = 0;

  /// PCA9685s by address: each one's clock, and its registers as they are at power-up.
  struct Board {
    int first_channel;
    double clock = 25e6;
    std::map<int, int> registers{{0x00, 0x11}, {0xFE, 0x1E}};
    int pointer = 0;
  };
  std::map<int, Board> boards{{0x40, {0}}, {0x41, {16}}};

  /// The device understands nothing unless they are the same.
  int port_baud = 0;
  int device_baud = 0;
  /// The seconds that the reply of each number takes. It holds up those behind it, if `in_order`.
  std::function<double(int)> delay = [](int) { return 0; };
  bool in_order = true;
  int replies = 0;
  /// With a baud rate, writes that began before a reply was off the wire.
  int collisions = 0;

  bool echoes = false;
  bool mute = false;
  /// Comes before each reply.
  Packet noise;
  std::size_t writes_until_lost = SIZE_MAX;

 private:
  void aim(int channel, double value);
  void reply(const Packet& packet);
  // Each takes one command from the front of a write, and returns its size.
  std::size_t ssc32(const Packet& in);
  std::size_t maestro(const Packet& in);
  std::size_t dynamixel(const Packet& in);
  std::size_t lx16a(const Packet& in);
  std::size_t feetech(const Packet& in);
  void pca9685(Board& board, const Packet& in);

  ServoProtocol protocol_;
  ServoClock* clock_;
  /// Bytes, by when they arrive.
  std::multimap<double, int> outgoing_;
  double sent_until_ = 0;
  double busy_until_ = 0;
  std::map<int, int> preloaded_;
};

}  // namespace tarsus::test
