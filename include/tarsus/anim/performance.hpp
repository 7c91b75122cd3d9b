#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <vector>

#include "tarsus/core/quat.hpp"

// What a clip's character does, apart from its rig: `bake` reads it from a clip, and `legs` puts it
// on a robot. Space is a robot's: z is up, and the floor is at z = 0. A rotation takes x to the
// front of a part of the body, y to its left and z to its top.

namespace tarsus {

/// An arm or a leg. The directions are unit vectors in the world.
struct LimbPose {
  /// Along the upper arm or the thigh, and along the forearm or the shin. Of an animal's leg, both
  /// go from the hip to the foot.
  Vec3d upper;
  Vec3d lower;
  /// The axis about which the elbow or the knee bends, by the right-hand rule.
  Vec3d hinge;
  /// A foot's rotation, with z up when it stands flat. A hand's takes x along it, and y to where
  /// the hinge is while the wrist is straight.
  Quatd end;
  /// Of an animal's foot: how far it is from where it stands at rest, in the pelvis's frame.
  Vec3d displacement;
};

struct PerformancePose {
  /// The middle of the hips; of an animal, that of all four.
  Vec3d root;
  Quatd pelvis;
  Quatd chest;
  Quatd head;
  /// The left and right hind leg, and then the left and right arm or foreleg.
  std::array<LimbPose, 4> limbs;
  /// Whether a part other than a foot is on the floor.
  bool is_grounded = false;
};

/// Seconds during which a foot, a knee or a hand is down.
struct StancePhase {
  double begin = 0;
  double end = 0;
};

struct Performance {
  double duration = 0;
  /// Metres from the hip to the ankle along the bones; of an animal, the height of its hips.
  double leg = 0;
  /// Whether limbs 2 and 3 are posed, and the head.
  bool has_arms = false;
  bool has_head = false;
  /// For each of the two or four legs, in order of time.
  std::vector<std::vector<StancePhase>> footfalls;
  /// The same of a humanoid's left and right knee, and then of its hands.
  std::array<std::vector<StancePhase>, 4> supports;
  /// The pose at any time.
  std::function<PerformancePose(double)> pose_at;
};

}  // namespace tarsus
