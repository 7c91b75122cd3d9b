#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "teleop/pilot.hpp"

namespace tarsus::detail {
namespace {

// Linux's js_event: a time of four bytes, a value of two, a type and a number. The numbers are an
// Xbox pad's under xpad; the sticks and the left shoulder are the same on a PlayStation's.
class GamepadPilot final : public Pilot {
 public:
  explicit GamepadPilot(const PilotSetup& setup) : setup_(setup) {}

  Result<bool> take(unsigned char byte, DriveOrders& orders) override {
    event_[size_++] = byte;
    if (size_ < event_.size()) return false;
    size_ = 0;
    const auto value = static_cast<std::int16_t>(event_[4] | (event_[5] << 8));
    const bool initial = (event_[6] & kInitial) != 0;
    const int type = event_[6] & ~kInitial;
    const std::size_t number = event_[7];
    if (type == kAxis) {
      if (number < axes_.size()) axes_[number] = value;
      if (number == kPadUpDown && !initial) {
        step_body_height(setup_, int{value < 0} - int{value > 0}, orders.command);
      }
    } else if (type != kButton) {
      return failure(ErrorCode::kBadInput,
                     "the gamepad does not send joystick events; use one like /dev/input/js0");
    } else if (number == kEnable) {
      // One that is down from the start may be stuck, or lying under something.
      enabled_ = value != 0 && !initial;
    } else if (value != 0 && !initial) {
      if (number == kSit) orders.command.sit = !orders.command.sit;
      if (number == kGait) orders.gait = (orders.gait + 1) % setup_.gaits.size();
      if (number == kQuit) orders.quit = true;
    }
    orders.command.forward = deflection(kLeftUpDown) * setup_.speed;
    orders.command.sideways = deflection(kLeftAcross) * setup_.speed;
    orders.command.turn = deflection(kRightAcross) * setup_.turn;
    return true;
  }

  [[nodiscard]] double usual_timeout() const noexcept override { return 5; }

 private:
  static constexpr int kButton = 0x01;
  static constexpr int kAxis = 0x02;
  static constexpr int kInitial = 0x80;
  enum Axis : std::size_t { kLeftAcross = 0, kLeftUpDown = 1, kRightAcross = 3, kPadUpDown = 7 };
  enum Button : std::size_t { kSit = 0, kQuit = 1, kGait = 3, kEnable = 4 };
  static constexpr double kDeadZone = 0.15;

  /// From -1 to 1, up and to the left.
  [[nodiscard]] double deflection(Axis axis) const {
    const double fraction = std::min(std::abs(axes_[axis]) / 32767.0, 1.0);
    if (!enabled_ || fraction <= kDeadZone) return 0;
    return (axes_[axis] < 0 ? 1 : -1) * (fraction - kDeadZone) / (1 - kDeadZone);
  }

  PilotSetup setup_;
  std::array<unsigned char, 8> event_{};
  std::size_t size_ = 0;
  std::array<int, 8> axes_{};
  bool enabled_ = false;
};

}  // namespace

std::unique_ptr<Pilot> make_gamepad_pilot(const PilotSetup& setup) {
  return std::make_unique<GamepadPilot>(setup);
}

}  // namespace tarsus::detail
