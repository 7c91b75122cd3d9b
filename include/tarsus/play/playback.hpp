#pragma once

#include <cstdint>

#include "tarsus/anim/clip.hpp"
#include "tarsus/anim/pose.hpp"
#include "tarsus/core/function_ref.hpp"
#include "tarsus/core/placement.hpp"

namespace tarsus {

/// The wrap mode: what a clip does at its ends.
enum class Wrap : std::uint8_t { kLoop, kClamp, kPingPong };

/// Told each event, in the order in which they happen. May be empty.
using EventSink = FunctionRef<void(const Event&)>;

/// The playback controller of one clip. A plain value: copy it to save it. Nothing here allocates.
class Playback {
 public:
  explicit Playback(Clip clip, Wrap wrap = Wrap::kLoop, double time = 0) noexcept;

  /// The one that it was made for.
  [[nodiscard]] const Clip& clip() const noexcept { return clip_; }
  /// The time at which to sample the clip.
  [[nodiscard]] double time() const noexcept;
  /// Whether a clamped clip is at its end.
  [[nodiscard]] bool finished() const noexcept;

  /// Moves by `seconds` of the clip, backwards if negative, and returns the step that its root
  /// takes meanwhile. An event fires each time that the clock arrives at it or passes it, however
  /// long the move; one at the starting time fires on the first move. A move that is not finite
  /// counts as none, and one of more than both an hour and ten million laps is cut to that.
  Placement advance(double seconds, EventSink on_event = {});

 private:
  Clip clip_;
  double position_;
  Wrap wrap_;
  bool started_ = false;
};

/// Samples the clip without its root's path: the pose of a character that is moved by the steps
/// that Playback::advance returns. Does not allocate. Requires that `out` fits the clip.
void sample_in_place(const Clip& clip, double time, Pose& out) noexcept;

}  // namespace tarsus
