#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "tarsus/legs/walker.hpp"
#include "tarsus/servo/rig.hpp"
#include "tarsus/teleop/input.hpp"

// Walks a robot live. docs/servos.md lists the keys, the buttons and the form of a line.

namespace tarsus {

enum class Controls : std::uint8_t {
  kKeys,     ///< As a terminal sends them.
  kGamepad,  ///< The bytes of a GamepadState for each change.
  kLines,    ///< Text, for other programs.
};

struct DriveStatus {
  const WalkCommand& command;
  const WalkState& state;
  std::string_view gait;
  /// Whether the robot was halted because input or a sensor stopped, and none has come since.
  bool timed_out;
  /// False until a gamepad's sticks have been seen centred.
  bool armed;
  /// Whether it is a sensor that has stopped.
  bool blinded = false;
};

struct DriveOptions {
  Controls controls = Controls::kLines;
  /// Seconds without input after which the robot halts. By default 0.5 for lines; 0.7 for keys,
  /// which take that long to repeat; and 5 for a gamepad, which is silent while it is held still.
  std::optional<double> timeout;
  /// What a key or a stick at its end asks for: metres and radians a second.
  double speed = 0.08;
  double turn = 0.4;
  bool sit_at_end = false;
  /// It starts seated, whatever this says.
  WalkerOptions walker;
  /// Called after each frame, and must not wait.
  std::function<void(const DriveStatus&)> show;
};

struct Driven {
  double distance = 0;
  /// How often the robot was halted because input stopped.
  std::size_t timeouts = 0;
  /// False if it was stopped, perhaps with feet in the air.
  bool finished = false;
};

/// The quantities of a command.
enum class DriveQuantity : std::uint8_t { kSpeed, kTurn, kHeight, kTilt, kSensedTilt };

/// In SI units. Fails on a number without a unit that is too large for any robot of this size, and
/// so was meant in another: a speed of 5, a turn of 20. Requires a robot with legs.
[[nodiscard]] Result<double> parse_drive_quantity(const Robot& robot, DriveQuantity quantity,
                                                  std::string_view text);

/// Ramps to sitting, stands up, and walks as told, within the limits of the rig's servos and with
/// the first of `gaits`. When the input ends, says to quit or cannot be understood (an error), the
/// robot first puts its feet down. On a servo's fault (an error too) it also sits down. Requires a
/// servo for each of the robot's joints, in order.
[[nodiscard]] Result<Driven> drive(const Robot& robot, std::span<const Gait> gaits, ServoRig& rig,
                                   ControlInput& input, ServoClock& clock,
                                   const DriveOptions& options, StopRequest stop = {});

}  // namespace tarsus
