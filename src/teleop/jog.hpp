#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "tarsus/teleop/guide.hpp"
#include "teleop/keyboard.hpp"

namespace tarsus::detail {

struct JogAnswer {
  enum class Kind : std::uint8_t { kAccept, kSkip, kUndo, kQuit };
  Kind kind = Kind::kQuit;
  /// The servo's, as it was sent.
  double value = 0;
  /// An angle that the user typed.
  std::optional<double> angle;
};

/// Lets a person move one servo by keys, slowly, over all of the travel that the device allows.
class Jog {
 public:
  Jog(ServoBus& bus, ServoClock& clock, ControlInput& keys, const GuideDialogue& dialogue,
      StopRequest stop)
      : bus_(&bus), clock_(&clock), keys_(&keys), dialogue_(&dialogue), stop_(stop) {}

  /// Waits for Enter, or the key to skip or to quit, and moves nothing.
  [[nodiscard]] JogAnswer::Kind confirm();
  /// Takes hold of the servo where it is or, if it cannot tell, at `value`.
  [[nodiscard]] Result<void> attach(const Servo& servo, const ServoController& controller,
                                    double value);
  // These require a servo to be attached.
  [[nodiscard]] Result<JogAnswer> ask();
  [[nodiscard]] Result<void> ease_to(double value);
  [[nodiscard]] Result<void> release() { return rig_->release(); }

 private:
  [[nodiscard]] const Servo& stand_in() const { return rig_->calibration().servos.front(); }
  /// The next key if there is one; 'q' once the input has ended or a stop is asked for.
  [[nodiscard]] std::optional<char> next_key();
  [[nodiscard]] Result<JogAnswer> accept(const std::string& typed);
  void nudge(char key);

  ServoBus* bus_;
  ServoClock* clock_;
  ControlInput* keys_;
  const GuideDialogue* dialogue_;
  StopRequest stop_;
  KeyReader reader_;
  std::optional<ServoRig> rig_;
  double unit_ = 0;
  /// The horn's angle, by the data sheet.
  double goal_ = 0;
};

}  // namespace tarsus::detail
