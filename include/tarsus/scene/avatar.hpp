#pragma once

#include <string>
#include <vector>

#include "tarsus/anim/spring_rig.hpp"

// What a VRM or VRMA file says of its character, in the words of VRM 1.0 whichever version it has.
// Joints are indices into the scene's.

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

/// A VRM avatar, or the character of a VRMA clip. One from an archive has only its spring bones.
struct Avatar {
  /// 0 for VRM 0.x, which faces -z; otherwise 1, and it faces +z.
  int version = 1;
  std::vector<HumanBone> humanoid;
  std::vector<Expression> expressions;
  std::vector<Spring> springs;
  std::vector<Collider> colliders;
  /// Each has indices into `colliders`.
  std::vector<std::vector<int>> collider_groups;

  [[nodiscard]] SpringRig spring_rig() const { return {springs, colliders, collider_groups}; }
};

namespace detail {

/// Calls `visit` with each joint index of an avatar, which may be const.
template <class AvatarType, class Visit>
void for_each_joint(AvatarType& avatar, Visit visit) {
  for (auto& bone : avatar.humanoid) visit(bone.joint);
  for (auto& collider : avatar.colliders) {
    if (collider.joint != -1) visit(collider.joint);
  }
  for (auto& spring : avatar.springs) {
    for (auto& link : spring.joints) visit(link.joint);
    if (spring.center >= 0) visit(spring.center);
  }
}

}  // namespace detail
}  // namespace tarsus
