#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "bake/retarget/roles.hpp"
#include "tarsus/core/transform.hpp"

// A *frame* is a rotation that takes x to the left of a part of the body, y to its top and z to
// its front, as they are when the character stands in a T-pose.

namespace tarsus::retargeting {

inline constexpr Vec3d kLeft{1, 0, 0};
inline constexpr Vec3d kUp{0, 1, 0};
inline constexpr Vec3d kFront{0, 0, 1};

/// The same frame, swung until its own `axis` points along `direction`.
[[nodiscard]] inline Quatd aimed(Quatd frame, Vec3d axis, Vec3d direction) {
  return shortest_arc(rotate(frame, axis), direction) * frame;
}

/// The same frame, twisted about its own `axis` until its `other` is as near `direction` as can be.
[[nodiscard]] inline Quatd twisted(Quatd frame, Vec3d axis, Vec3d other, Vec3d direction) {
  const Vec3d local = rotate(conjugate(frame), direction);
  return frame *
         Quatd::from_axis_angle(axis, atan2(dot(cross(other, local), axis), dot(other, local)));
}

/// Heights are those of a foot that stands flat, in its rig's model space.
struct Sole {
  double ankle_height = 0;
  /// From the ankle, in the foot's frame: its toe joint or, without one, the front of its sole.
  Vec3d ball;
  /// On the sole: the heel from the ankle in the foot's frame, the tip from the ball in the toe's.
  Vec3d heel;
  Vec3d tip;
};

/// A rig in a *reference pose*, in which it is known which way each of its parts faces.
struct Body {
  const Scene* scene = nullptr;
  RoleMap role_map;
  /// The bind pose or the rest pose or, if that is no pose at all, the mean of its clips' upright
  /// ones.
  std::vector<Transformd> locals;
  std::vector<Mat4d> model;
  bool is_at_rest = true;
  /// The frame of the trunk.
  Quatd facing;
  /// The frame of each role.
  std::array<Quatd, kRoleCount> frames;
  /// Where each forearm ends, in its own space: for a rig without hands.
  std::array<Vec3d, 2> wrists;
  /// From the hip to the ankle, along the bones.
  double leg = 0;
  std::array<Sole, 2> soles;

  [[nodiscard]] Vec3d point(std::span<const Mat4d> pose, std::size_t side, Part part) const {
    return pose[role_map.at(side, part)].column(3);
  }
  /// Between the two hip joints.
  [[nodiscard]] Vec3d pelvis(std::span<const Mat4d> pose) const {
    return (point(pose, 0, kThigh) + point(pose, 1, kThigh)) / 2;
  }
  /// From the start to the end of an upper arm, a forearm, a thigh or a shin.
  [[nodiscard]] Vec3d bone(std::span<const Mat4d> pose, std::size_t side, Part part) const;
  [[nodiscard]] bool has_arm(std::size_t side) const {
    return role_map.at(side, kUpperArm) >= 0 && role_map.at(side, kForearm) >= 0;
  }
  /// How far a joint has rotated from the reference pose, in model space.
  [[nodiscard]] Quatd rotation_since_reference(std::span<const Mat4d> pose, int joint) const;
};

/// The axis of its frame along which such a bone runs.
[[nodiscard]] constexpr Vec3d bone_axis(std::size_t side, Part part) {
  if (part == kThigh || part == kShin) return -kUp;
  return side == 0 ? kLeft : -kLeft;
}

/// With no roles: the scene at rest. The scene must outlive it.
[[nodiscard]] Body plain_body(const Scene& scene);

/// Empty if the rig stands upright neither at rest nor in any clip. Requires role_map.has_legs().
/// If `twin` has the same names and axes, its reference pose takes the place of the rest pose.
[[nodiscard]] std::optional<Body> humanoid_body(const Scene& scene, const RoleMap& role_map,
                                                const Body* twin = nullptr);

/// A pose of a clip in which the character is upright on its legs.
struct UprightPose {
  std::vector<Transformd> locals;
  std::vector<Mat4d> model;
};

/// Sets the frames of the feet and the toes, and the soles.
void measure_soles(Body& body, std::span<const UprightPose> upright);

}  // namespace tarsus::retargeting
