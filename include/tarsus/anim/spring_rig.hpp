#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tarsus/core/math.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/core/vec3.hpp"

// The data of spring bones, in the words of VRM 1.0; tarsus/play/springs.hpp moves them. Offsets
// and axes are in their joint's own frame. Radii and other lengths are metres in the rest pose's
// model space, whatever the joint's scale.

namespace tarsus {

/// A sphere or, with a tail, a capsule or, with a normal, a plane, which spring bones stay out of.
struct Collider {
  /// -1 is model space.
  int joint = 0;
  Vec3d offset;
  std::optional<Vec3d> tail;
  double radius = 0;
  /// Points to the side that is free.
  std::optional<Vec3d> normal;
  /// Whether a sphere or a capsule keeps them in instead.
  bool is_inside = false;

  friend bool operator==(const Collider&, const Collider&) = default;
};

/// How far a bone may swing from its pose, as in VRMC_springBone_limit: a cone or, with a yaw, a
/// range about a hinge and another across it.
struct SpringLimit {
  /// Radians to either side: the cone's, or about the hinge.
  double angle = kPi;
  /// Radians to either side out of the hinge's plane. 0 makes a plain hinge.
  std::optional<double> yaw;
  /// The middle of the range. Zero is along the bone.
  Vec3d axis;
  Vec3d hinge{1, 0, 0};

  friend bool operator==(const SpringLimit&, const SpringLimit&) = default;
};

/// A spring bone, which swings from its joint to the next of its chain.
struct SpringJoint {
  int joint = 0;
  double hit_radius = 0;
  /// These two are metres a second that the bone's tip gains in each 60th of a second.
  double stiffness = 1;
  double gravity_power = 0;
  /// In the world.
  Vec3d gravity_direction{0, -1, 0};
  /// The fraction of its speed through the air that the tip loses in each 60th of a second.
  double drag = 0.5;
  std::optional<SpringLimit> limit;

  friend bool operator==(const SpringJoint&, const SpringJoint&) = default;
};

/// A chain of spring bones, from its root.
struct Spring {
  std::string name;
  std::vector<SpringJoint> joints;
  /// Indices into the rig's collider_groups.
  std::vector<int> collider_groups;
  /// The joint in whose space its inertia counts, or -1 for the world.
  int center = -1;
  /// The length of the bone that goes on from the last joint. With 0, that joint only ends the
  /// chain.
  double tail_length = 0;
  /// That bone's direction. Zero is that of the last joint's own translation, as in VRM 0.x.
  Vec3d tail_direction;

  friend bool operator==(const Spring&, const Spring&) = default;
};

inline constexpr std::size_t kMaxColliders = 4096;

/// All the spring bones of one skeleton.
struct SpringRig {
  std::vector<Spring> springs;
  std::vector<Collider> colliders;
  /// Each has indices into `colliders`.
  std::vector<std::vector<int>> collider_groups;

  friend bool operator==(const SpringRig&, const SpringRig&) = default;
};

/// Fails on an index that leads nowhere, on a number that is no finite float, and past
/// kMaxColliders.
[[nodiscard]] Result<void> validate(const SpringRig& rig, std::size_t joint_count);

}  // namespace tarsus
