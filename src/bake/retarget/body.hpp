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

/// Of the leg's length.
inline constexpr double kKneeRadius = 0.05;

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
  /// 2 or 4; 0 without roles.
  std::size_t legs = 0;
  /// The bind pose or the rest pose or, if that is no pose at all, the mean of its clips' standing
  /// ones.
  std::vector<Transformd> locals;
  std::vector<Mat4d> model;
  bool is_at_rest = true;
  /// Whether that pose is the other rig's.
  bool has_twin = false;
  /// Whether its frames come from its clips, and not from that pose.
  bool is_doubted = false;
  /// The frame of the trunk as a whole.
  Quatd facing;
  /// The quarter turns about y that take +z to the way that its own clips are made to face.
  Quatd heading;
  /// The frame of each role, and that of each joint for those between roles.
  std::array<Quatd, kRoleCount> frames;
  std::vector<Quatd> chain_frames;
  /// Where each forearm ends, in its own space: for a rig without hands.
  std::array<Vec3d, 2> wrists;
  /// From the hip to the ankle, along the bones. For an animal, the height of its legs.
  double leg = 0;
  /// As kLimbs; the last two only for an animal.
  std::array<Sole, 4> soles;
  /// The height that it stands on.
  double floor = 0;
  /// For each joint, the vertices that follow it most, in model space.
  std::vector<std::vector<Vec3d>> flesh;

  [[nodiscard]] Vec3d point(std::span<const Mat4d> pose, std::size_t side, Part part) const {
    return pose[role_map.at(side, part)].column(3);
  }
  /// Between the two hip joints.
  [[nodiscard]] Vec3d pelvis(std::span<const Mat4d> pose) const {
    return (point(pose, 0, kThigh) + point(pose, 1, kThigh)) / 2;
  }
  /// Between the two shoulder joints.
  [[nodiscard]] Vec3d shoulders(std::span<const Mat4d> pose) const {
    return (point(pose, 0, kUpperArm) + point(pose, 1, kUpperArm)) / 2;
  }
  /// From the start to the end of an upper arm, a forearm, a thigh or a shin.
  [[nodiscard]] Vec3d bone(std::span<const Mat4d> pose, std::size_t side, Part part) const;
  [[nodiscard]] bool has_arm(std::size_t side) const {
    return role_map.at(side, kUpperArm) >= 0 && role_map.at(side, kForearm) >= 0;
  }
  /// The joints of the back and the neck, upwards. The first is the hips, unless those and the
  /// spine branch from one joint; it is then that joint or, if that is a root, the first of the
  /// spine.
  [[nodiscard]] std::vector<int> spine() const;
  /// The hand's joint or, without one, the bones that start where the forearm ends.
  [[nodiscard]] std::vector<int> hand_joints(std::size_t side) const;
  /// How far a joint has rotated from the reference pose, in model space.
  [[nodiscard]] Quatd rotation_since_reference(std::span<const Mat4d> pose, int joint) const;
  /// Where a point of the reference pose gets to if it moves with the joint.
  [[nodiscard]] Vec3d carried(std::span<const Mat4d> pose, int joint, Vec3d point) const;
  /// From a joint to the end of its bone in the reference pose, if a tip or a child shows that.
  /// Some tools write the same End Site on every joint, so it must lie about as is `expected`.
  [[nodiscard]] std::optional<Vec3d> to_tip(int joint, Vec3d expected) const;
};

/// The axis of its frame along which such a bone runs.
[[nodiscard]] constexpr Vec3d bone_axis(std::size_t side, Part part) {
  if (part == kThigh || part == kShin) return -kUp;
  return side == 0 ? kLeft : -kLeft;
}

/// The axis of its upper bone's frame about which a knee or an elbow bends.
[[nodiscard]] constexpr Vec3d hinge_axis(const Limb& limb) {
  if (limb.upper == kThigh) return kLeft;
  return limb.side == 0 ? -kUp : kUp;
}

/// With no roles: the scene at rest. The scene must outlive it, as it must every body.
[[nodiscard]] Body plain_body(const Scene& scene);

/// The same in its bind pose if it has one, and then at rest.
[[nodiscard]] std::vector<Body> modelled_bodies(const Scene& scene);

struct BodyOptions {
  /// If it has the same names and axes, its reference pose takes the place of the rest pose.
  const Body* twin = nullptr;
  /// Whether a bare skeleton's posture is told from its joints' positions even if it has a rest
  /// pose that stands, so that it does not matter how that was written.
  bool doubts_rest = false;
};

/// Empty if the rig stands neither at rest nor in any clip. Requires role_map.has_legs().
[[nodiscard]] std::optional<Body> find_body(const Scene& scene, const RoleMap& role_map,
                                            const BodyOptions& options = {});

/// A pose of one of the rig's clips.
struct SampledPose {
  std::vector<Transformd> locals;
  std::vector<Mat4d> model;
  /// Whether the character is upright on its legs.
  bool stands = false;
};

/// Sets the frames of the limbs, the hands and the fingers of a humanoid.
void frame_limbs(Body& body, std::span<const SampledPose> poses);

/// Whether the joints' axes run along the body's, as a rigger sets them.
[[nodiscard]] bool has_orderly_axes(const Body& body);

/// The rotation by quarter turns that is nearest to `rotation`.
[[nodiscard]] Quatd nearest_quarter_turns(Quatd rotation);

/// Sets the frames of a humanoid's back, collar bones, neck and head from the poses.
void frame_posture(Body& body, std::span<const SampledPose> poses);

/// Sets the frames of the feet and the toes, the soles and the floor.
void measure_soles(Body& body, std::span<const SampledPose> poses);

/// For each joint the one that it should move with although it does not hang from it, or -1.
[[nodiscard]] std::vector<int> find_followers(const Body& rig);

/// A running mean of rotations.
class MeanRotation {
 public:
  void add(Quatd rotation, double weight = 1) {
    sum_ = sum_ + rotation * (dot(sum_, rotation) < 0 ? -weight : weight);
  }
  [[nodiscard]] Quatd value() const { return normalized(sum_); }

 private:
  Quatd sum_{0, 0, 0, 0};
};

}  // namespace tarsus::retargeting
