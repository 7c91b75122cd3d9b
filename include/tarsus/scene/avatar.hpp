#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tarsus/core/vec3.hpp"

// What a VRM or VRMA file says of its character, in the words of VRM 1.0 whichever version it has.
// Joints are indices into the scene's, and offsets are in their joint's own frame.

namespace tarsus {

/// A row of the humanoid table.
struct HumanBone {
  /// Such as "hips" or "leftThumbMetacarpal".
  std::string name;
  int joint = 0;
};

/// A facial expression: a set of morph weights.
struct Expression {
  struct Morph {
    /// The name of a morph target, and of the track that drives it.
    std::string target;
    double weight = 1;
  };

  /// A preset, such as "happy" or "aa", or the author's own. In a VRMA it also names a track.
  std::string name;
  /// Whether it is only ever on or off.
  bool is_binary = false;
  std::vector<Morph> morphs;
};

/// A sphere or, with a tail, a capsule, which spring bones stay out of.
struct Collider {
  int joint = 0;
  Vec3d offset;
  std::optional<Vec3d> tail;
  double radius = 0;
};

/// A spring bone, which swings from its joint to the next of its chain.
struct SpringJoint {
  int joint = 0;
  double hit_radius = 0;
  double stiffness = 1;
  double gravity_power = 0;
  /// In the world.
  Vec3d gravity_direction{0, -1, 0};
  double drag = 0.5;
};

/// A chain of spring bones, from its root.
struct Spring {
  std::string name;
  std::vector<SpringJoint> joints;
  /// Indices into Avatar::collider_groups.
  std::vector<int> collider_groups;
  /// The joint in whose space its inertia counts, or -1 for the world.
  int center = -1;
  /// The length of the bone that goes on from the last joint. With 0, that joint only ends the
  /// chain.
  double tail_length = 0;
};

/// A VRM avatar, or the character of a VRMA clip.
struct Avatar {
  /// 0 for VRM 0.x, which faces -z; otherwise 1, and it faces +z.
  int version = 1;
  std::vector<HumanBone> humanoid;
  std::vector<Expression> expressions;
  std::vector<Spring> springs;
  std::vector<Collider> colliders;
  /// Each has indices into `colliders`.
  std::vector<std::vector<int>> collider_groups;
};

namespace detail {

/// Calls `visit` with each joint index of an avatar, which may be const.
template <class AvatarType, class Visit>
void for_each_joint(AvatarType& avatar, Visit visit) {
  for (auto& bone : avatar.humanoid) visit(bone.joint);
  for (auto& collider : avatar.colliders) visit(collider.joint);
  for (auto& spring : avatar.springs) {
    for (auto& link : spring.joints) visit(link.joint);
    if (spring.center >= 0) visit(spring.center);
  }
}

}  // namespace detail
}  // namespace tarsus
