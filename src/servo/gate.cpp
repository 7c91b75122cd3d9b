#include "servo/gate.hpp"

#include <algorithm>
#include <cmath>

#include "servo/devices.hpp"

namespace tarsus::detail {
namespace {

/// Keeps a limit that is a whole tick from being lost to the last bit of a number.
constexpr double kTickSlack = by_precision(1e-9, 2e-3);

/// Unlike std::clamp, gives a number for NaN.
double kept_between(double value, double low, double high) noexcept {
  return value > low ? std::min(value, high) : low;
}

}  // namespace

ServoGate::ServoGate(const Servo& servo, const ServoController& controller) noexcept
    : servo_(&servo), scale_(ticks_per_value(controller, servo.channel)) {
  const auto in_range = [&](double angle) {
    return kept_between(ticks_at(angle), controller.range.lowest * scale_,
                        controller.range.highest * scale_);
  };
  const double a = in_range(servo.limits.lower);
  const double b = in_range(servo.limits.upper);
  lowest_ = static_cast<int>(std::ceil(std::min(a, b) - kTickSlack));
  highest_ = static_cast<int>(std::floor(std::max(a, b) + kTickSlack));
}

int ServoGate::tick_for(double angle) const noexcept {
  return static_cast<int>(kept_between(std::round(ticks_at(angle)), lowest_, highest_));
}

int ServoGate::step(int from, int goal, double seconds) const noexcept {
  const double start = angle_of(from);
  const double way = angle_of(goal) - start;
  const double reach = servo_->max_speed * seconds;
  if (std::abs(way) <= reach) return goal;
  const double ticks = std::abs(ticks_at(start + std::copysign(reach, way)) - from);
  const int whole = static_cast<int>(kept_between(ticks, 0, std::abs(goal - from)));
  return goal > from ? from + whole : from - whole;
}

double ServoGate::coarsest_tick() const noexcept {
  const std::vector<ServoPoint>& points = servo_->points;
  double slope = 0;
  for (std::size_t i = 1; i < points.size(); ++i) {
    slope = std::max(
        slope, (points[i].angle - points[i - 1].angle) / (points[i].value - points[i - 1].value));
  }
  return slope / scale_;
}

}  // namespace tarsus::detail
