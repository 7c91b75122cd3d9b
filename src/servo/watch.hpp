#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "servo/gate.hpp"
#include "servo/protocols/driver.hpp"

namespace tarsus::detail {

enum class Symptom : std::uint8_t {
  kNone,
  kSilent,
  kOwnFault,
  kHot,
  kLowVoltage,
  kHighVoltage,
  kOverload,
  kAstray,
};

struct Diagnosis {
  Symptom symptom = Symptom::kNone;
  double measured = 0;
  double limit = 0;
  const char* fault = nullptr;
};

/// What one reading shows of faults, heat and voltage.
[[nodiscard]] Diagnosis diagnose(const ServoHealth& health, const ServoRatings& ratings) noexcept;

/// The sentence that follows the joint's name.
[[nodiscard]] std::string diagnosis_text(const Diagnosis& diagnosis, const Servo& servo);

/// Asks the servos in turn how they are, one query to a frame, and never waits for a reply. One
/// that seems unwell is asked again at once, until it recovers or the symptom has lasted.
class ServoWatch {
 public:
  struct Alarm {
    /// In the calibration's order.
    std::size_t servo;
    Diagnosis diagnosis;
  };

  /// The arguments must outlive this. Nothing else here allocates.
  ServoWatch(const Calibration& calibration, std::span<const ServoGate> gates, ServoDriver& driver);

  void set_ratings(std::size_t servo, ServoRatings ratings) noexcept {
    watched_[servo].ratings = ratings;
  }
  void restart(std::span<const double> angles, Instant now) noexcept;

  /// Before a frame, given the angles of the last. Fails only if the bus does.
  [[nodiscard]] Result<void> listen(std::span<const double> angles, Instant now);
  /// What to ask with the frame that leaves now.
  [[nodiscard]] std::optional<HealthQuery> next_query(Instant now) noexcept;

  /// When the last reply has left the wire. On one wire for both ways, a frame would garble it.
  [[nodiscard]] Instant wire_free() const noexcept { return wire_free_; }
  /// After the first, nothing more is asked.
  [[nodiscard]] const std::optional<Alarm>& alarm() const noexcept { return alarm_; }

 private:
  struct Watched {
    ServoRatings ratings;
    /// Where a servo that lags as much as is allowed would be.
    double trailing = 0;
  };

  [[nodiscard]] Diagnosis diagnose_strain(double goal) const noexcept;
  void conclude(Diagnosis diagnosis, Instant now) noexcept;

  std::span<const Servo> servos_;
  std::span<const ServoGate> gates_;
  ServoDriver* driver_;
  std::vector<Watched> watched_;
  /// Seconds: between queries at least, for a reply at most, and for a frame with both.
  double interval_;
  double patience_;
  double wire_time_;

  std::size_t servo_ = 0;
  int part_ = 0;
  ServoHealth health_;
  bool waiting_ = false;
  Instant asked_ = 0;
  Instant listened_ = 0;
  Instant wire_free_ = 0;
  /// Of the last reading, how many in a row have had it, and since when none was sound.
  Symptom symptom_ = Symptom::kNone;
  int repeats_ = 0;
  Instant bad_since_ = 0;
  std::optional<Alarm> alarm_;
};

}  // namespace tarsus::detail
