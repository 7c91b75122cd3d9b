#include "servo/hardware.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tarsus::test {
namespace {

int word_at(const Packet& packet, std::size_t at) {
  return packet.at(at) + 256 * packet.at(at + 1);
}

Packet bytes_of_number(int number, int size) {
  Packet packet;
  for (int i = 0; i < size; ++i) packet.push_back((number >> (8 * i)) & 255);
  return packet;
}

Packet joined(Packet first, const Packet& second) {
  for (const int byte : second) first.push_back(byte);
  return first;
}

Packet first_of(const Packet& packet, std::size_t count) {
  Packet part = packet;
  part.resize(count);
  return part;
}

/// As the remainder of a long division by x^16 + x^15 + x^2 + 1.
Packet with_crc(const Packet& packet) {
  int remainder = 0;
  for (const int byte : joined(packet, {0, 0})) {
    for (int bit = 7; bit >= 0; --bit) {
      remainder = 2 * remainder + ((byte >> bit) & 1);
      if (remainder >= 0x10000) remainder ^= 0x18005;
    }
  }
  return joined(packet, bytes_of_number(remainder, 2));
}

Packet with_sum(const Packet& packet) {
  return joined(packet, {255 - std::accumulate(packet.begin() + 2, packet.end(), 0) % 256});
}

void store(std::array<int, 256>& table, int address, int size, double number) {
  std::ranges::copy(bytes_of_number(static_cast<int>(std::lround(number)), size),
                    &table.at(address));
}

Packet part_of(const std::array<int, 256>& table, int address, int size) {
  return {table.begin() + address, table.begin() + address + size};
}

}  // namespace

void Hardware::plug(int id, int position) {
  servos[id] = {.value = static_cast<double>(position),
                .highest = protocol_ == ServoProtocol::kLx16a ? 1000 : 4095};
  // As an XL430-W250 and an STS3215 leave their factories.
  const std::map<int, int> dynamixel{{0, 0x24}, {1, 4}, {31, 72}, {32, 140}, {34, 60}};
  const std::map<int, int> feetech{{3, 9},   {4, 3},  {13, 70}, {14, 80},
                                   {15, 40}, {55, 1}, {85, 50}, {86, 1}};
  for (const auto& [address, byte] : protocol_ == ServoProtocol::kFeetech ? feetech : dynamixel) {
    servos[id].table[address] = byte;
  }
}

void Hardware::aim(int channel, double value) {
  if (!servos[channel].jammed) servos[channel].value = value;
  if (value != 0 || servos[channel].highest != 0) goals[channel].push_back({clock_->now(), value});
}

void Hardware::reply(const Packet& packet) {
  if (mute) return;
  double time = clock_->now();
  if (port_baud != 0) {
    // A Dynamixel waits 0.5 ms before it replies, and a byte is ten bits.
    time = busy_until_ =
        sent_until_ + 0.0005 + 10.0 * static_cast<double>(packet.size()) / port_baud;
  }
  time += delay(replies++);
  if (in_order && !outgoing_.empty()) time = std::max(time, outgoing_.rbegin()->first);
  for (const int byte : joined(noise, packet)) outgoing_.emplace(time, byte);
}

Result<void> Hardware::write(int address, Bytes bytes) {
  if (write_count++ >= writes_until_lost) return failure(ErrorCode::kIo, "unplugged");
  Packet in;
  for (const std::byte byte : bytes) in.push_back(std::to_integer<int>(byte));
  writes.insert(in);
  const double now = clock_->now();
  outgoing_.erase(outgoing_.begin(), outgoing_.upper_bound(now));
  for (const int byte : echoes ? in : Packet{}) outgoing_.emplace(now, byte);
  if (port_baud != device_baud) return {};
  if (now < busy_until_) ++collisions;
  if (port_baud != 0) {
    sent_until_ = std::max(now, sent_until_) + 10.0 * static_cast<double>(in.size()) / port_baud;
  }
  if (protocol_ == ServoProtocol::kPca9685) {
    if (!boards.contains(address)) return failure(ErrorCode::kIo, "not acknowledged");
    pca9685(boards.at(address), in);
    return {};
  }
  while (!in.empty()) {
    const std::size_t size = protocol_ == ServoProtocol::kSsc32       ? ssc32(in)
                             : protocol_ == ServoProtocol::kMaestro   ? maestro(in)
                             : protocol_ == ServoProtocol::kDynamixel ? dynamixel(in)
                             : protocol_ == ServoProtocol::kLx16a     ? lx16a(in)
                                                                      : feetech(in);
    in.erase(in.begin(), in.begin() + static_cast<std::ptrdiff_t>(std::min(size, in.size())));
  }
  return {};
}

Result<std::size_t> Hardware::read(int address, std::span<std::byte> bytes) {
  if (protocol_ == ServoProtocol::kPca9685) {
    Board& board = boards.at(address);
    for (std::byte& byte : bytes) {
      byte = static_cast<std::byte>(board.registers[board.pointer]);
      if ((board.registers[0] & 0x20) != 0) ++board.pointer;
    }
    return bytes.size();
  }
  const double latest = clock_->now() + 0.1;
  clock_->sleep_until(outgoing_.empty() ? latest : std::min(outgoing_.begin()->first, latest));
  return read_arrived(bytes);
}

Result<std::size_t> Hardware::read_arrived(std::span<std::byte> bytes) {
  std::size_t count = 0;
  while (count < std::min<std::size_t>(bytes.size(), 3) && !outgoing_.empty() &&
         outgoing_.begin()->first <= clock_->now()) {
    bytes[count++] = static_cast<std::byte>(outgoing_.extract(outgoing_.begin()).mapped());
  }
  return count;
}

std::size_t Hardware::ssc32(const Packet& in) {
  EXPECT_EQ(in.back(), '\r');
  std::istringstream text(std::string(in.begin(), in.end()));
  int channel = 0;
  for (char letter = 0; text >> letter;) {
    if (letter == 'Q') {
      EXPECT_EQ(text.get(), 'P');
    }
    int number = 0;
    EXPECT_TRUE(text >> number);
    EXPECT_THAT(letter, testing::AnyOf('#', 'P', 'T', 'Q'));
    if (letter == '#') channel = number;
    if (letter == 'P') aim(channel, number);
    if (letter == 'Q') reply({static_cast<int>(servos[number].value / 10)});
  }
  return in.size();
}

std::size_t Hardware::maestro(const Packet& in) {
  if (first_of(in, 3) == Packet{0xAA, 12, 0x21}) {
    reply({0, 0});
    return 3;
  }
  if (in[0] == 0x90) {
    reply(bytes_of_number(static_cast<int>(servos[in.at(1)].value * 4), 2));
    return 2;
  }
  EXPECT_THAT(in[0], testing::AnyOf(0x84, 0x9F));
  const int count = in[0] == 0x9F ? in.at(1) : 1;
  std::size_t at = in[0] == 0x9F ? 3 : 2;
  for (int channel = in.at(at - 1), end = channel + count; channel < end; ++channel, at += 2) {
    EXPECT_LT(in.at(at) | in.at(at + 1), 128);
    aim(channel, (in[at] + 128 * in[at + 1]) / 4.0);
  }
  return at;
}

std::size_t Hardware::dynamixel(const Packet& in) {
  const std::size_t size = 7 + word_at(in, 5);
  EXPECT_EQ(first_of(in, 4), from_hex("FF FF FD 00"));
  EXPECT_EQ(first_of(in, size), with_crc(first_of(in, size - 2)));
  const int address = word_at(in, 8);
  const int width = word_at(in, 10);
  if (in[7] == 0x83) {
    EXPECT_EQ(in[4], 0xFE);
    EXPECT_GE(address, 64) << "a stored setting was changed";
    for (std::size_t at = 12; at < size - 2; at += width + 1) {
      if (!servos.contains(in[at])) continue;
      StandInServo& servo = servos[in[at]];
      // A watchdog that has tripped reads -1, and makes the goals read-only.
      if (address == 116 && servo.table[98] == 0xFF) continue;
      std::copy_n(&in[at + 1], width, &servo.table.at(address));
      if (address == 116) aim(in[at], word_at(in, at + 1) + 65536.0 * word_at(in, at + 3));
      if (address == 64) servo.torque = in[at + 1] == 1;
    }
  } else if (in[7] == 2 && servos.contains(in[4])) {
    StandInServo& servo = servos[in[4]];
    servo.table[11] = servo.wheel_mode ? 1 : 3;
    store(servo.table, 48, 4, servo.highest);
    store(servo.table, 52, 4, servo.lowest);
    store(servo.table, 124, 2, -885 * servo.load);
    store(servo.table, 132, 4, servo.value);
    store(servo.table, 144, 2, 10 * servo.volts);
    servo.table[146] = servo.celsius;
    reply(with_crc(
        joined({0xFF, 0xFF, 0xFD, 0, in[4], width + 4, 0, 0x55, servo.fault != 0 ? 0x80 : 0},
               part_of(servo.table, address, width))));
  }
  return size;
}

std::size_t Hardware::lx16a(const Packet& in) {
  const std::size_t size = in.at(3) + 3;
  EXPECT_EQ(word_at(in, 0), 0x5555);
  EXPECT_EQ(first_of(in, size), with_sum(first_of(in, size - 1)));
  const int id = in[2];
  const int command = in[4];
  if (id != 0xFE && !servos.contains(id)) return size;
  if (command == 11 && id == 0xFE) {
    for (const auto& [channel, position] : preloaded_) aim(channel, position);
    preloaded_.clear();
  }
  if (command == 1) aim(id, word_at(in, 5));
  if (command == 7) preloaded_[id] = word_at(in, 5);
  if (command == 31) servos[id].torque = in[5] == 1;
  if (size == 6 && servos.contains(id)) {
    const StandInServo& servo = servos[id];
    const std::map<int, Packet> table{
        {21, bytes_of_number(servo.lowest + 65536 * servo.highest, 4)},
        {23, bytes_of_number(6500 + 65536 * 12000, 4)},
        {25, {85}},
        {26, {servo.celsius}},
        {27, bytes_of_number(static_cast<int>(1000 * servo.volts), 2)},
        {28, bytes_of_number(static_cast<int>(servo.value), 2)},
        {30, {servo.wheel_mode ? 1 : 0, 0, 0, 0}}};
    const Packet& data = table.at(command);
    reply(with_sum(joined({0x55, 0x55, id, static_cast<int>(data.size()) + 3, command}, data)));
  }
  return size;
}

std::size_t Hardware::feetech(const Packet& in) {
  const std::size_t size = in.at(3) + 4;
  EXPECT_EQ(word_at(in, 0), 0xFFFF);
  EXPECT_LE(size, 250U);
  EXPECT_EQ(first_of(in, size), with_sum(first_of(in, size - 1)));
  const int address = in.at(5);
  const int width = in.at(6);
  if (in[4] == 0x83) {
    EXPECT_EQ(in[2], 0xFE);
    EXPECT_GE(address, 40) << "a stored setting was changed";
    for (std::size_t at = 7; at < size - 1; at += width + 1) {
      if (!servos.contains(in[at])) continue;
      StandInServo& servo = servos[in[at]];
      if (address == 85 && servo.fixed_cap) continue;
      std::copy_n(&in[at + 1], width, &servo.table.at(address));
      if (address == 85 && servo.table[55] == 0) servo.stored_cap = in[at + 1];
      if (address == 41) aim(in[at], word_at(in, at + 2));
      if (address == 40) servo.torque = in[at + 1] == 1;
    }
  } else if (in[4] == 2 && servos.contains(in[2])) {
    StandInServo& servo = servos[in[2]];
    store(servo.table, 9, 4, servo.lowest + 65536 * servo.highest);
    servo.table[33] = servo.wheel_mode ? 1 : 0;
    store(servo.table, 56, 2, servo.value);
    store(servo.table, 60, 2, 1024 + 1000 * servo.load);
    store(servo.table, 62, 1, 10 * servo.volts);
    servo.table[63] = servo.celsius;
    servo.table[65] = servo.fault;
    reply(with_sum(
        joined({0xFF, 0xFF, in[2], width + 2, servo.fault}, part_of(servo.table, address, width))));
  }
  return size;
}

void Hardware::pca9685(Board& board, const Packet& in) {
  std::map<int, int>& registers = board.registers;
  board.pointer = in.at(0);
  for (std::size_t i = 1; i < in.size(); ++i) {
    const int at = board.pointer;
    const bool asleep = (registers[0] & 0x10) != 0;
    if (at != 0xFE || asleep) registers[at] = at == 0 ? in[i] & 0x7F : in[i];
    for (int channel = 0; at == 0xFD && channel < 16; ++channel) registers[9 + 4 * channel] = in[i];
    if (at >= 6 && at < 70 && (at - 6) % 4 == 3) {
      EXPECT_FALSE(asleep);
      const int ticks = registers[at - 1] + 256 * registers[at];
      aim(board.first_channel + (at - 6) / 4,
          ticks >= 4096 ? 0 : ticks * (registers[0xFE] + 1) / board.clock * 1e6);
    }
    if ((registers[0] & 0x20) != 0) ++board.pointer;
  }
}

}  // namespace tarsus::test
