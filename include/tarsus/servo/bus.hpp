#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tarsus/core/bytes.hpp"
#include "tarsus/servo/calibration.hpp"

// Time and wires. Implement these to run over a radio or in a simulator.

namespace tarsus {

/// Seconds from any start: a double, on a microcontroller too.
using Instant = detail::Wide;

/// It never runs backwards.
class ServoClock {
 public:
  virtual ~ServoClock() = default;
  /// The time at this call.
  [[nodiscard]] virtual Instant now() = 0;
  /// Returns at once if that time has passed.
  virtual void sleep_until(Instant time) = 0;
};

class SteadyClock final : public ServoClock {
 public:
  [[nodiscard]] Instant now() override;
  void sleep_until(Instant time) override;
};

/// Time that passes only by sleeping, and takes none.
class SimulatedClock final : public ServoClock {
 public:
  [[nodiscard]] Instant now() override { return now_; }
  void sleep_until(Instant time) override { now_ = time > now_ ? time : now_; }

 private:
  Instant now_ = 0;
};

/// A serial port, which ignores `address`, or an I2C bus.
class ServoBus {
 public:
  virtual ~ServoBus() = default;
  /// Sends all of the bytes or fails, without waiting long. Drops what was received and not read.
  [[nodiscard]] virtual Result<void> write(int address, Bytes bytes) = 0;
  /// Returns how many bytes came: 0 if none did in the time that a device takes to answer.
  [[nodiscard]] virtual Result<std::size_t> read(int address, std::span<std::byte> bytes) = 0;
  /// Of a serial port: the bytes that have come already. Between frames it should not wait.
  [[nodiscard]] virtual Result<std::size_t> read_arrived(std::span<std::byte> bytes) {
    return read(0, bytes);
  }
  /// For finding the rate of a device that does not answer. Returns whether the port took it.
  virtual bool set_baud(int /*baud*/) { return false; }
  /// If not, nothing is asked of the devices.
  [[nodiscard]] virtual bool can_read() const noexcept { return true; }
};

/// Opens the serial port or the I2C bus that the controller is on, and locks it against other
/// programs that lock. Fails with kUnsupported on the web, and for I2C outside Linux.
[[nodiscard]] Result<std::unique_ptr<ServoBus>> open_bus(const std::string& device,
                                                         const ServoController& controller);

/// A dry run: keeps what would be sent.
class RecordingBus final : public ServoBus {
 public:
  struct Write {
    /// Seconds since this bus was made.
    Instant time;
    int address;
    std::vector<std::byte> bytes;
  };

  /// The clock must outlive this.
  explicit RecordingBus(ServoClock& clock) : clock_(&clock), start_(clock.now()) {}

  [[nodiscard]] Result<void> write(int address, Bytes bytes) override;
  [[nodiscard]] Result<std::size_t> read(int /*address*/, std::span<std::byte> /*bytes*/) override {
    return 0;
  }
  [[nodiscard]] bool can_read() const noexcept override { return false; }

  /// In order of time.
  [[nodiscard]] std::span<const Write> writes() const noexcept { return writes_; }
  /// All that was written, end to end.
  [[nodiscard]] std::vector<std::byte> bytes() const;
  /// A line for each write: its time, its I2C address if it has one, and its bytes in hex.
  [[nodiscard]] std::string log() const;

 private:
  ServoClock* clock_;
  Instant start_;
  std::vector<Write> writes_;
};

}  // namespace tarsus
