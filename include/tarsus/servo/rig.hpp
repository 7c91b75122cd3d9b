#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "tarsus/core/function_ref.hpp"
#include "tarsus/legs/recording.hpp"
#include "tarsus/servo/bus.hpp"
#include "tarsus/servo/calibration.hpp"

namespace tarsus {

/// Asked before each frame. If it says yes, the move ends there and the servos hold. May be empty.
using StopRequest = FunctionRef<bool()>;

struct RigCounts {
  std::size_t frames = 0;
  /// Frames that left more than a quarter of a period late, and so delayed all that followed.
  std::size_t late_frames = 0;
  /// Frames in which an angle was cut to its limit or its top speed.
  std::size_t limited_frames = 0;
};

/// What went wrong with a frame.
enum class FrameFault : std::uint8_t {
  kNone,
  kRefused,    ///< The rig is not started, or the angles are too few, too many or not finite.
  kCollision,  ///< Links would collide, so the frame was not sent.
  kAlarm,      ///< It was sent, and a servo has its first fault.
  kBusLost,    ///< The bus or the board has failed, now or before.
};

/// A robot's servos, and the only way to them. Whatever it is asked, what it sends is within each
/// servo's limits, and differs from the frame before by no more than its top speed allows: both
/// after rounding to the device's steps. If the calibration has its robot, no frame makes links
/// collide, on the way to it either. Once the bus has failed, it sends no more positions. Angles
/// are one for each servo, in the calibration's order.
class ServoRig {
 public:
  /// Checks the calibration, and sends nothing. The bus and the clock must outlive the rig.
  [[nodiscard]] static Result<ServoRig> create(Calibration calibration, ServoBus& bus,
                                               ServoClock& clock);
  ServoRig(ServoRig&& other) noexcept;
  ServoRig& operator=(ServoRig&& other) noexcept;
  /// The servos go on holding.
  ~ServoRig();

  /// Finds where the servos are and holds them there. Those that cannot tell are switched on one by
  /// one, at their park angles. Fails before anything moves if a board or a bus servo does not
  /// answer, if a bus servo is faulty, hot or in another mode, or if any is far outside its limits.
  /// Returns false if it was stopped.
  [[nodiscard]] Result<bool> start(StopRequest stop = {});

  /// Eases to `angles`, at no more than 60 degrees a second. Starts the rig if need be.
  /// Returns false if it was stopped.
  [[nodiscard]] Result<bool> ramp_to(std::span<const double> angles, StopRequest stop = {});

  /// Waits until the next frame is due, and moves as far toward `angles` as is allowed. A late
  /// frame is not made up for. Fails, sending nothing, before start() or on an angle that is not
  /// finite, and with kNoSolution on a collision. Does not allocate, unless it fails.
  ///
  /// It also watches bus servos for heat, voltage, load and silence. On the first such fault it
  /// fails once, and alarmed() becomes true; later frames are sent, so that the robot can sit down.
  [[nodiscard]] Result<void> send(std::span<const double> angles);
  /// The same without the sentence, so that only a bus's own error can allocate.
  [[nodiscard]] FrameFault try_send(std::span<const double> angles);
  /// Requires a fault that try_send() has given. The sentence is about the last of its kind.
  [[nodiscard]] Error explain(FrameFault fault) const;

  /// Fails unless the board, or every bus servo, still answers. It waits: call it after a motion.
  [[nodiscard]] Result<void> confirm();

  /// Lets every servo go limp: a standing robot falls. It takes start() to move again.
  [[nodiscard]] Result<void> release();

  /// What the last frame stood for, after rounding.
  [[nodiscard]] std::span<const double> angles() const noexcept;
  /// Whether no top speed held the last frame back.
  [[nodiscard]] bool arrived() const noexcept;
  /// Whether a servo has had a fault since start(), and the others can still be moved.
  [[nodiscard]] bool alarmed() const noexcept;
  /// Seconds between frames.
  [[nodiscard]] double period() const noexcept;
  [[nodiscard]] const Calibration& calibration() const noexcept;
  [[nodiscard]] const RigCounts& counts() const noexcept;

 private:
  struct State;
  explicit ServoRig(std::unique_ptr<State> state) noexcept;

  std::unique_ptr<State> state_;
};

/// Fails with kNoSolution if the frames, played at `tempo` times their speed, would take a servo
/// past a limit or its top speed: a line for each such joint, with the time and the amount.
/// Likewise for the first collision of two links, at a frame or between two.
/// A quarter of a degree is let pass, as compression's error; the rig cuts it off.
[[nodiscard]] Result<void> check_frames(const Calibration& calibration,
                                        std::span<const RobotFrame> frames, double tempo = 1);

struct Played {
  /// How far into the frames it got, in their own time.
  double seconds = 0;
  bool finished = false;
};

/// Checks the frames before the first byte, ramps to the first, and plays them at the rig's rate.
[[nodiscard]] Result<Played> play_frames(ServoRig& rig, std::span<const RobotFrame> frames,
                                         double tempo = 1, StopRequest stop = {});

}  // namespace tarsus
