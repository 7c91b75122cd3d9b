#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <utility>

#include "teleop/pilot.hpp"

namespace tarsus::detail {
namespace {

class GamepadPilot final : public Pilot {
 public:
  explicit GamepadPilot(const PilotSetup& setup) : setup_(setup) {}

  Result<bool> take(unsigned char byte, DriveOrders& orders) override {
    bytes_[size_++] = byte;
    if (size_ < bytes_.size()) return false;
    size_ = 0;
    const auto pad = std::bit_cast<GamepadState>(bytes_);
    const unsigned pressed = pad.buttons & ~std::exchange(held_, pad.buttons);
    const auto was_pressed = [&](GamepadState::Button button) { return (pressed & button) != 0; };

    step_body_height(setup_,
                     int{was_pressed(GamepadState::kUp)} - int{was_pressed(GamepadState::kDown)},
                     orders.command);
    if (was_pressed(GamepadState::kA)) orders.command.sit = !orders.command.sit;
    if (was_pressed(GamepadState::kY)) orders.gait = (orders.gait + 1) % setup_.gaits.size();
    if (was_pressed(GamepadState::kB)) orders.quit = true;

    // A stick that never rests in the middle is stuck, or is a trigger under a wrong mapping.
    const std::array sticks{deflection(pad.left_y), deflection(pad.left_x),
                            deflection(pad.right_x)};
    armed_ = armed_ || sticks == std::array{0.0, 0.0, 0.0};
    enabled_ = (enabled_ || was_pressed(GamepadState::kLeftShoulder)) && armed_ &&
               (pad.buttons & GamepadState::kLeftShoulder) != 0;
    orders.halt();
    if (!enabled_) return true;
    orders.command.forward = sticks[0] * setup_.speed;
    orders.command.sideways = sticks[1] * setup_.speed;
    orders.command.turn = sticks[2] * setup_.turn;
    return true;
  }

  [[nodiscard]] double usual_timeout() const noexcept override { return 5; }
  [[nodiscard]] bool is_armed() const noexcept override { return armed_; }

 private:
  static constexpr double kDeadZone = 0.15;

  /// From -1 to 1, up and to the left.
  [[nodiscard]] static double deflection(int axis) {
    const double fraction = std::min(std::abs(axis) / 32767.0, 1.0);
    if (fraction <= kDeadZone) return 0;
    return (axis < 0 ? 1 : -1) * (fraction - kDeadZone) / (1 - kDeadZone);
  }

  PilotSetup setup_;
  std::array<unsigned char, sizeof(GamepadState)> bytes_{};
  std::size_t size_ = 0;
  /// At first all: a button that is down from the start may be stuck, or lying under something.
  std::uint16_t held_ = UINT16_MAX;
  bool armed_ = false;
  bool enabled_ = false;
};

}  // namespace

std::unique_ptr<Pilot> make_gamepad_pilot(const PilotSetup& setup) {
  return std::make_unique<GamepadPilot>(setup);
}

}  // namespace tarsus::detail
