#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tarsus/bake/locomotion.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus {

/// What to do to a clip, in this order, but that it is mirrored first. Its last pose is always the
/// pose at its end.
struct ClipChanges {
  /// Seconds into the source; by default its ends. The curves are cut exactly.
  std::optional<double> from;
  std::optional<double> to;
  /// Whether the clip is made to end as it begins, but for the way that it has travelled. The
  /// difference is spread evenly over its length.
  bool loop = false;
  /// Whether that way is taken out. The hips keep their sway.
  bool in_place = false;
  /// Keys a second, in place of the clip's own.
  std::optional<double> rate;
  /// Added to the clip's own, at times in the changed clip.
  std::vector<Event> events;
  /// Whether left and right are swapped, in the plane of symmetry of the rest pose. Float tracks
  /// and events stay as they are.
  bool mirror = false;
};

/// A clip that is made from one of the scene's. Several may have one source.
struct ClipChoice {
  std::string name;
  std::string source;
  ClipChanges changes;
};

/// Changes to a scene: its axes, scale, names and clips.
struct Edits {
  /// The axis that is up in the scene's file, in place of what its reader told; and in the result.
  /// Tarsus plays with y up.
  std::optional<Axis> up;
  Axis result_up = Axis::kY;
  /// An axis of the result to reverse, which changes its handedness.
  std::optional<Axis> flip;
  /// Multiplies every length; positive.
  double scale = 1;
  /// From old names to new ones. Each old one must be a joint's or a clip's.
  std::map<std::string, std::string> rename;

  /// These come first in the result, in this order.
  std::vector<ClipChoice> clips;
  /// What to do to each clip that is the source of none of those; empty to leave them out.
  std::optional<ClipChanges> other_clips = ClipChanges{};
};

/// Changes the scene as asked, and in no other way. `locomotion` says how travel is found, in the
/// new names. After a failure the scene is of no use. Requires one that is valid.
[[nodiscard]] Result<void> apply_edits(Scene& scene, const Edits& edits,
                                       const LocomotionOptions& locomotion = {});

}  // namespace tarsus
