#pragma once

#include <utility>

#include "library/Tarsus.h"
#include "tarsus/servo/bus.hpp"

namespace tarsus::firmware {

/// A sketch's Port, as the clock and the bus of a ServoRig.
class PortLink final : public ServoClock, public ServoBus {
 public:
  PortLink(Port& port, bool is_serial)
      : port_(&port), is_serial_(is_serial), last_(port.microseconds()) {}

  Instant now() override {
    const std::uint32_t time = port_->microseconds();
    microseconds_ += time - std::exchange(last_, time);
    return static_cast<Instant>(microseconds_) / 1'000'000;
  }

  void sleep_until(Instant time) override {
    const Instant start = now();
    if (time <= start) return;
    const auto wait = static_cast<std::uint32_t>((time - start) * 1'000'000);
    while (port_->microseconds() - last_ <= wait) port_->idle();
  }

  Result<void> write(int address, Bytes bytes) override {
    if (port_->write(address, reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()))
      return {};
    // So short a string needs no heap.
    return failure(ErrorCode::kIo, "a write failed");
  }

  Result<std::size_t> read(int address, std::span<std::byte> bytes) override {
    const std::uint32_t start = port_->microseconds();
    std::size_t count = take(address, bytes);
    while (count == 0 && is_serial_ && port_->microseconds() - start < kAnswerMicroseconds) {
      port_->idle();
      count = take(address, bytes);
    }
    return count;
  }

  Result<std::size_t> read_arrived(std::span<std::byte> bytes) override { return take(0, bytes); }

  bool set_baud(int baud) override { return port_->set_baud(static_cast<std::uint32_t>(baud)); }
  [[nodiscard]] bool can_read() const noexcept override { return port_->can_read(); }

 private:
  static constexpr std::uint32_t kAnswerMicroseconds = 100'000;

  std::size_t take(int address, std::span<std::byte> bytes) {
    return port_->read(address, reinterpret_cast<std::uint8_t*>(bytes.data()), bytes.size());
  }

  Port* port_;
  bool is_serial_;
  std::uint32_t last_;
  std::uint64_t microseconds_ = 0;
};

}  // namespace tarsus::firmware
