#pragma once

#include <span>
#include <vector>

#include "play/body_clip.hpp"
#include "tarsus/play/playback.hpp"

namespace tarsus::detail {

/// A move of a clock, made safe: finite, and short enough for its events to be counted.
[[nodiscard]] double usable_seconds(double seconds) noexcept;

/// A time range of a clip, repeated without end by its wrap. A *position* is seconds along that
/// endless line. Everything is a function of positions, so two moves do just what their sum does.
struct ClipRange {
  BodyClip clip;
  double begin = 0;
  double length = 0;
  Wrap wrap = Wrap::kLoop;

  /// The clip's time at a position.
  [[nodiscard]] double time_at(double position) const noexcept;

  /// The step that the root takes between two positions.
  [[nodiscard]] Placement travel(double from, double to) const noexcept;

  /// Fires the events after `from`, up to and at `to`; and if `is_first`, those at `from`.
  /// Requires events in order and inside the range.
  void fire(std::span<const Event> events, double from, double to, bool is_first,
            EventSink on_event) const;
};

/// Moves the body of a sampled pose back along the clip's path to its origin. `roots` lists the
/// skeleton's. Requires a clip from BodyClip::fit().
void remove_root_path(const BodyClip& clip, double time, std::span<const int> roots,
                      Pose& pose) noexcept;

/// How far ahead of a contact, or behind one, anything looks.
inline constexpr double kContactHorizon = 0.5;

/// The joint's contacts that reach into the range.
[[nodiscard]] std::span<const Contact> contacts_in(const ClipRange& range, int joint) noexcept;

/// The clip's seconds from `time` to the nearest edge of one of the joint's contacts: positive
/// inside one, and infinite if the joint is always or never down.
[[nodiscard]] double contact_depth(const ClipRange& range, int joint, double time) noexcept;

/// The joints that have contacts in any of the clips, by leg: the topmost, then those below it.
[[nodiscard]] std::vector<std::vector<int>> legs_in_contact(const Skeleton& skeleton,
                                                            std::span<const BodyClip> clips);

}  // namespace tarsus::detail
