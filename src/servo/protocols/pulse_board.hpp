#pragma once

#include <array>
#include <cstddef>

#include "servo/protocols/driver.hpp"

namespace tarsus::detail {

/// A serial controller of hobby servos, which tells a channel's pulse as a bare number.
///
/// Nothing in such a reply says which query it answers, so one that comes late would be taken for
/// the next channel's, and that servo would jump. A stray reply either spoils one value or shifts
/// all that follow and leaves one over. So the channels are read in rounds, and are believed only
/// when two rounds in a row agree and nothing is left over.
class PulseBoard : public ServoDriver {
 public:
  struct Facts {
    const char* name;
    std::size_t reply_size;
    int ticks_per_reply;
    /// What to check if it is silent.
    const char* advice;
  };

  PulseBoard(const Calibration& calibration, ServoBus& bus, Facts facts)
      : ServoDriver(bus), servos_(calibration.servos), facts_(facts) {}

  [[nodiscard]] Result<void> open() final;
  [[nodiscard]] Result<ServoReading> probe(int channel) final;
  [[nodiscard]] int health_parts() const noexcept final { return 1; }
  [[nodiscard]] Result<bool> answers(int channel) final;

 protected:
  /// What must go before the first query, or before one at a new baud rate.
  [[nodiscard]] virtual Result<void> greet(int /*patience*/) { return {}; }

 private:
  using Pulses = std::array<int, 32>;

  /// Any reply shows that the board is there, and no more is taken from it.
  bool parse_health(Octets /*heard*/, HealthQuery /*query*/, ServoHealth& /*health*/) final {
    return true;
  }
  /// Empty if a reply did not come.
  [[nodiscard]] Result<std::optional<Pulses>> read_round();

  std::span<const Servo> servos_;
  Facts facts_;
  Pulses pulses_{};
};

}  // namespace tarsus::detail
