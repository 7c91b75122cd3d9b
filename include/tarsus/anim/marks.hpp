#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "tarsus/core/placement.hpp"

// A clip's events, foot contacts and root motion. Times are seconds from its start, and no later
// than its end.

namespace tarsus {

/// An animation event, which is a named instant: a footstep's sound, the blow of a sword.
struct Event {
  double time = 0;
  std::string name;
};

/// A foot contact: an interval in which a joint rests on the ground. Those of one joint do not
/// overlap.
struct Contact {
  int joint = 0;
  double begin = 0;
  double end = 0;
};

/// A keyframe of root motion.
struct RootKey {
  double time = 0;
  Placement placement;
};

/// Where a path is at `time`. It holds its ends, and one without keys is at the origin.
[[nodiscard]] inline Placement placement_at(std::span<const RootKey> path, double time) noexcept {
  if (path.empty()) return {};
  const auto after = std::ranges::upper_bound(path, time, {}, &RootKey::time);
  if (after == path.begin()) return after->placement;
  const RootKey& before = after[-1];
  if (after == path.end()) return before.placement;
  return lerp(before.placement, after->placement,
              (time - before.time) / (after->time - before.time));
}

/// Root motion: how a clip moves its character through the world.
struct RootMotion {
  /// The way that the character takes through the clip's model space, straight from key to key, in
  /// order of time. The poses contain it, and are the source's; playing in place takes it out.
  std::vector<RootKey> path;
  /// Metres a second that a clip made on the spot would travel if its feet did not slide.
  Vec3d implied_velocity;
};

}  // namespace tarsus
