#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tarsus/core/parallel.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus {

/// A joint of the source, and the one of the rig that follows it.
struct JointPair {
  /// One of humanoid_roles(). A pair without one copies the joint's rotation from its rest pose.
  std::string role;
  /// With a role, either may be empty: that rig has no such joint.
  std::string source;
  std::string target;

  friend bool operator==(const JointPair& a, const JointPair& b) = default;
};

/// "hips", "chest", "neck", "head", then after "left_" and "right_": "shoulder", "upper_arm",
/// "forearm", "hand", "thigh", "shin", "foot", "toe", and "thumb_1" to "little_3".
[[nodiscard]] std::vector<std::string> humanoid_roles();

/// If both have two legs or both have four, gives their joints roles: by a VRM's table, by their
/// names or by their shape. Then pairs the other joints that have the same name.
[[nodiscard]] std::vector<JointPair> match_joints(const Scene& source, const Scene& rig);

/// The settings of retargeting.
struct RetargetOptions {
  /// By default that of match_joints.
  std::optional<std::vector<JointPair>> map;
  /// Whether feet are held where the source's rest on the floor, and kept from sinking into it.
  bool plant_feet = true;
  /// Whether hands keep touching the floor and each other, and arms stay out of the body. By
  /// default as `plant_feet`.
  std::optional<bool> fit_arms;
  /// Frames a second. By default each clip's own.
  std::optional<double> rate;
  ParallelFor parallel_for;
  /// Stops at the map and its notes, and moves no clip.
  bool only_match = false;
  /// The axis that is up in the source's file. By default it is told from how the source stands.
  std::optional<Axis> source_up;
};

/// Retargeted clips, and the joint map that made them.
struct Retargeted {
  /// The source's clips with their events and tracks, for the rig's joints.
  std::vector<SourceClip> clips;
  std::vector<JointPair> map;
  /// What was guessed or left out.
  std::vector<std::string> notes;
};

/// Moves the source's clips onto a rig with other names, proportions, bone axes and rest pose.
/// Arms and legs point where the source's do, and travel is scaled by the legs' length. The result
/// stands along +y. On the source's own rig, the clips are copied. Fails with kNoSolution if too
/// few joints pair or none that moves, with kBadInput on a map that does not fit, and with
/// kInvalidArgument on a robot's scene. Requires scenes that pass validate().
[[nodiscard]] Result<Retargeted> retarget(const Scene& source, const Scene& rig,
                                          const RetargetOptions& options = {});

}  // namespace tarsus
