#pragma once

#include <algorithm>
#include <cmath>

#include "tarsus/legs/walker.hpp"

namespace tarsus {

/// The last reading of each sensor, for as long as it holds. Sensors may then be read less often
/// than a walker ticks.
class HeldReadings {
 public:
  /// Seconds for which a reading holds.
  static constexpr double kLife = 0.2;

  /// Takes what has been read in the `seconds` since the last call. A tilt that is not finite
  /// counts as left out.
  void take(const WalkSensors& fresh, double seconds) noexcept {
    const bool has_tilt = fresh.tilt && std::isfinite(fresh.tilt->roll + fresh.tilt->pitch);
    if (has_tilt) held_.tilt = fresh.tilt;
    if (fresh.contacts) held_.contacts = fresh.contacts;
    tilt_age_ = has_tilt ? 0 : tilt_age_ + (held_.tilt ? seconds : 0);
    contacts_age_ = fresh.contacts ? 0 : contacts_age_ + (held_.contacts ? seconds : 0);
    if (tilt_age_ > kLife) held_.tilt.reset();
    if (contacts_age_ > kLife) held_.contacts.reset();
  }

  [[nodiscard]] const WalkSensors& held() const noexcept { return held_; }

  /// Whether a sensor that has been heard is silent. The ground may be rough, so the robot should
  /// stand.
  [[nodiscard]] bool has_lost_one() const noexcept {
    return (std::max)(tilt_age_, contacts_age_) > kLife;
  }

 private:
  WalkSensors held_;
  double tilt_age_ = 0;
  double contacts_age_ = 0;
};

}  // namespace tarsus
