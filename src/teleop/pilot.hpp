#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "tarsus/teleop/drive.hpp"

namespace tarsus::detail {

/// What the person or the program in control wants.
struct DriveOrders {
  WalkCommand command;
  /// An index into the gaits.
  std::size_t gait = 0;
  bool quit = false;
  /// What has been read since it was last taken from here.
  WalkSensors sensors;

  void halt() noexcept { command.forward = command.sideways = command.turn = 0; }
};

struct PilotSetup {
  const Robot* robot;
  std::span<const Gait> gaits;
  double speed;
  double turn;
  double stance_height;
};

/// Turns one kind of input into orders.
class Pilot {
 public:
  virtual ~Pilot() = default;
  /// Takes the next byte. Returns whether it completed something that shows the sender is there.
  [[nodiscard]] virtual Result<bool> take(unsigned char byte, DriveOrders& orders) = 0;
  /// Seconds that the sender may be silent for.
  [[nodiscard]] virtual double usual_timeout() const noexcept = 0;
  [[nodiscard]] virtual bool is_armed() const noexcept { return true; }
};

[[nodiscard]] std::unique_ptr<Pilot> make_key_pilot(const PilotSetup& setup);
[[nodiscard]] std::unique_ptr<Pilot> make_gamepad_pilot(const PilotSetup& setup);
[[nodiscard]] std::unique_ptr<Pilot> make_line_pilot(const PilotSetup& setup);

/// Raises the body by a twentieth of its stance for each step, within half of it either way.
void step_body_height(const PilotSetup& setup, int steps, WalkCommand& command) noexcept;

}  // namespace tarsus::detail
