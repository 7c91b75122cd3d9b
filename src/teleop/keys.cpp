#include <algorithm>
#include <cmath>

#include "teleop/keyboard.hpp"
#include "teleop/pilot.hpp"

namespace tarsus::detail {
namespace {

// A terminal does not say when a key is let go, and repeats only the last that was pressed. So each
// key stops whatever the one before began, and the robot moves while repeats keep coming.
class KeyPilot final : public Pilot {
 public:
  explicit KeyPilot(const PilotSetup& setup) : setup_(setup) {}

  Result<bool> take(unsigned char byte, DriveOrders& orders) override {
    orders.halt();
    const std::optional<char> key = reader_.take(byte);
    if (!key) return false;
    WalkCommand& command = orders.command;
    const auto sign = [&](char more, char less) { return int{key == more} - int{key == less}; };
    command.forward = sign('w', 's') * share_ * setup_.speed;
    command.sideways = sign('z', 'c') * share_ * setup_.speed;
    command.turn = sign('a', 'd') * share_ * setup_.turn;
    share_ = std::clamp(share_ + 0.25 * (sign('+', '-') + int{key == '='}), 0.25, 2.0);
    step_body_height(setup_, sign('r', 'f'), command);
    if (key == 'x') command.sit = !command.sit;
    if (key == 'g') orders.gait = (orders.gait + 1) % setup_.gaits.size();
    if (key == 'q' || key == KeyReader::kEndOfFile) orders.quit = true;
    return true;
  }

  [[nodiscard]] double usual_timeout() const noexcept override { return 0.7; }

 private:
  PilotSetup setup_;
  KeyReader reader_;
  double share_ = 1;
};

}  // namespace

void step_body_height(const PilotSetup& setup, int steps, WalkCommand& command) noexcept {
  if (steps == 0) return;
  const double stance = setup.stance_height;
  const double change = command.height.value_or(stance) - stance + steps * std::abs(stance) / 20;
  command.height = stance + std::clamp(change, -std::abs(stance) / 2, std::abs(stance) / 2);
}

std::unique_ptr<Pilot> make_key_pilot(const PilotSetup& setup) {
  return std::make_unique<KeyPilot>(setup);
}

}  // namespace tarsus::detail
