#pragma once

#include <Arduino.h>

#include "Tarsus.h"

// Ports on Arduino's own classes. They are templates, since each core has its own types for these.

namespace tarsus {
namespace firmware {

/// Sends nothing: for servos on the board's own pins, to which a sketch passes Robot::value().
class ClockPort : public Port {
 public:
  uint32_t microseconds() override { return micros(); }
  void idle() override { yield(); }
  bool set_baud(uint32_t) override { return true; }
  bool write(int, const uint8_t*, size_t) override { return true; }
  size_t read(int, uint8_t*, size_t) override { return 0; }
  bool can_read() const override { return false; }
};

/// For an SSC-32U, a Maestro or bus servos. If the driver of a half-duplex bus must be told the
/// direction, give its pin, which is high while sending. The line's buffer must hold 63 bytes.
template <class Line>
class SerialPort : public ClockPort {
 public:
  explicit SerialPort(Line& line, int direction_pin = -1) : line_(line), pin_(direction_pin) {}

  bool set_baud(uint32_t baud) override {
    if (is_open_) line_.end();
    line_.begin(baud);
    is_open_ = true;
    if (pin_ >= 0) pinMode(pin_, OUTPUT);
    return true;
  }

  bool write(int, const uint8_t* bytes, size_t count) override {
    drop_input();
    if (pin_ >= 0) digitalWrite(pin_, HIGH);
    // The echo of a whole frame would fill the buffer, and the reply behind it would be lost.
    const size_t kPart = 16;
    bool is_sent = true;
    for (; count > kPart && may_echo_; bytes += kPart, count -= kPart) {
      is_sent = line_.write(bytes, kPart) == kPart && is_sent;
      line_.flush();
      has_echoed_ = drop_input() || has_echoed_;
      may_echo_ = has_echoed_ || ++quiet_parts_ < 8;
    }
    is_sent = line_.write(bytes, count) == count && is_sent;
    if (pin_ >= 0) {
      line_.flush();
      digitalWrite(pin_, LOW);
    }
    return is_sent;
  }

  size_t read(int, uint8_t* bytes, size_t most) override {
    size_t count = 0;
    while (count < most && line_.available() > 0)
      bytes[count++] = static_cast<uint8_t>(line_.read());
    return count;
  }

  bool can_read() const override { return true; }

 private:
  /// Returns whether there was any.
  bool drop_input() {
    const int stale = line_.available();
    for (int i = 0; i < stale; ++i) line_.read();
    return stale > 0;
  }

  Line& line_;
  int pin_;
  bool is_open_ = false;
  bool may_echo_ = true;
  bool has_echoed_ = false;
  int quiet_parts_ = 0;
};

/// For PCA9685 boards.
template <class Bus>
class I2cPort : public ClockPort {
 public:
  explicit I2cPort(Bus& bus) : bus_(bus) {}

  bool set_baud(uint32_t hertz) override {
    bus_.begin();
    bus_.setClock(hertz);
    return true;
  }

  // The first byte is a register. Some cores send at most 32 bytes, so a long write is cut between
  // channels, which have four registers each.
  bool write(int address, const uint8_t* bytes, size_t count) override {
    const size_t kMost = 28;
    size_t done = 1;
    do {
      const size_t part = count - done < kMost ? count - done : kMost;
      bus_.beginTransmission(static_cast<uint8_t>(address));
      bus_.write(static_cast<uint8_t>(bytes[0] + done - 1));
      bus_.write(bytes + done, part);
      if (bus_.endTransmission() != 0) return false;
      done += part;
    } while (done < count);
    return true;
  }

  size_t read(int address, uint8_t* bytes, size_t most) override {
    const size_t count = bus_.requestFrom(address, static_cast<int>(most));
    for (size_t i = 0; i < count; ++i) bytes[i] = static_cast<uint8_t>(bus_.read());
    return count;
  }

  bool can_read() const override { return true; }

 private:
  Bus& bus_;
};

}  // namespace firmware
}  // namespace tarsus
