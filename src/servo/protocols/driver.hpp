#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <span>

#include "servo/protocols/wire.hpp"

namespace tarsus::detail {

/// A "tick" is the whole number on the wire.
struct ServoTarget {
  int channel;
  int tick;
};

/// As much as a servo tells of its condition.
struct ServoHealth {
  /// Where it is or, if it is driven by pulses, was last sent.
  std::optional<int> tick;
  std::optional<double> celsius;
  std::optional<double> volts;
  /// The fraction of its full drive.
  double load = 0;
  /// What it says is wrong with it.
  const char* fault = nullptr;
};

/// Stored in a servo, which may go limp beyond them. 0 means none.
struct ServoRatings {
  double celsius = 0;
  double least_volts = 0;
  double most_volts = 0;
};

struct ServoReading {
  ServoHealth health;
  /// The limits that are stored in the servo itself.
  int lowest = 0;
  int highest = std::numeric_limits<int>::max();
  ServoRatings ratings;
};

/// One of the questions that together give a servo's health.
struct HealthQuery {
  int channel = 0;
  int part = 0;
};

/// One maker's protocol. It knows nothing of limits: only ServoRig may give it a target.
/// Targets come in order of channel. An error with kIo is the bus's; any other, one servo's.
class ServoDriver {
 public:
  explicit ServoDriver(ServoBus& bus) : wire_(bus) {}
  virtual ~ServoDriver() = default;

  /// Makes room for a frame of so many bytes.
  void reserve(std::size_t size) { wire_.bytes.reserve(size); }

  /// Readies the controller, without disturbing servos that are holding.
  [[nodiscard]] virtual Result<void> open() { return {}; }
  /// Moves nothing. Fails if the servo would not follow positions. Requires a bus that can read
  /// and, for a board, open().
  [[nodiscard]] virtual Result<ServoReading> probe(int channel) = 0;
  [[nodiscard]] virtual Result<void> switch_on(ServoTarget target) = 0;
  [[nodiscard]] virtual Result<void> switch_off(std::span<const ServoTarget> targets) = 0;

  /// A device that can spread a move does so over `seconds`. The query goes out behind the move, so
  /// that its reply has the wire until the next. Does not allocate.
  [[nodiscard]] Result<void> move(std::span<const ServoTarget> targets, double seconds,
                                  std::optional<HealthQuery> query = {});

  /// How many parts a servo's health takes: none if the device tells nothing.
  [[nodiscard]] virtual int health_parts() const noexcept { return 0; }
  /// Adds the reply to `health`, if it has come. Neither waits nor allocates.
  [[nodiscard]] Result<bool> hear(HealthQuery query, ServoHealth& health);
  /// Asks for every part, and waits. Requires a bus that can read.
  [[nodiscard]] Result<ServoHealth> examine(int channel);
  /// Whether the device is there, and at the bus's baud rate. Requires a bus that can read.
  [[nodiscard]] virtual Result<bool> answers(int channel);

 protected:
  /// What is left on the wire is then sent.
  [[nodiscard]] virtual Result<void> put_move(std::span<const ServoTarget> targets,
                                              double seconds) = 0;
  virtual void put_query(HealthQuery /*query*/) {}
  /// As a Wire::Parse.
  virtual bool parse_health(Octets /*heard*/, HealthQuery /*query*/, ServoHealth& /*health*/) {
    return false;
  }

  [[nodiscard]] Wire& wire() noexcept { return wire_; }

 private:
  Wire wire_;
};

// The arguments must outlive the driver.
std::unique_ptr<ServoDriver> make_ssc32(const Calibration& calibration, ServoBus& bus, ServoClock&);
std::unique_ptr<ServoDriver> make_maestro(const Calibration& calibration, ServoBus& bus,
                                          ServoClock&);
std::unique_ptr<ServoDriver> make_pca9685(const Calibration& calibration, ServoBus& bus,
                                          ServoClock& clock);
std::unique_ptr<ServoDriver> make_dynamixel(const Calibration&, ServoBus& bus, ServoClock&);
std::unique_ptr<ServoDriver> make_lx16a(const Calibration&, ServoBus& bus, ServoClock&);
std::unique_ptr<ServoDriver> make_feetech(const Calibration& calibration, ServoBus& bus,
                                          ServoClock&);

/// For 50 pulses a second.
[[nodiscard]] int pca9685_prescale(const PwmBoard& board) noexcept;

/// How many targets from the first have channels that follow one another.
[[nodiscard]] std::size_t run_of_channels(std::span<const ServoTarget> targets) noexcept;

}  // namespace tarsus::detail
