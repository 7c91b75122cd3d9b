// The frames that take a humanoid's limbs and fingers from its reference pose to a T-pose.

#include "bake/retarget/body.hpp"
#include "tarsus/core/math.hpp"

namespace tarsus::retargeting {
namespace {

/// The sine of the mean bend from which a joint shows which way it hinges; at twice that it is
/// clear. A knee that is straight still has some bend to the side.
constexpr double kSlightKnee = 0.15;
constexpr double kSlightElbow = 0.08;
/// The cosine of 25 degrees.
constexpr double kAlongHand = 0.9;

/// Frames for a limb's two bones: the trunk's, swung onto each in turn. That leaves their twist
/// open in a pose of no one's design, so the way in which they bend in the poses settles it.
void frame_bones(Body& body, const Limb& limb, std::span<const SampledPose> poses) {
  const Vec3d axis = bone_axis(limb.side, limb.upper);
  const auto direction = [&](std::span<const Mat4d> pose, Part part) {
    return normalized(body.bone(pose, limb.side, part));
  };
  Vec3d hinge;
  double usual = 0;
  for (const SampledPose& pose : poses) {
    const Vec3d bend = cross(direction(pose.model, limb.upper), direction(pose.model, limb.lower));
    const Quatd moved =
        body.rotation_since_reference(pose.model, body.role_map.at(limb.side, limb.upper));
    hinge += rotate(conjugate(moved), bend) * dot(bend, bend);
    usual += length(bend) / static_cast<double>(poses.size());
  }
  Quatd frame = aimed(body.facing, axis, direction(body.model, limb.upper));
  frame =
      slerp(frame, twisted(frame, axis, hinge_axis(limb), hinge),
            detail::smoothstep(usual / (limb.upper == kThigh ? kSlightKnee : kSlightElbow) - 1));
  body.frames[role_of(limb.side, limb.upper)] = frame;
  body.frames[role_of(limb.side, limb.lower)] =
      aimed(frame, axis, direction(body.model, limb.lower));
}

/// Knuckles show how a hand lies in any pose. Without them its tip may, or else its wrist is
/// taken to be straight.
void frame_hand(Body& body, std::size_t side) {
  const Vec3d axis = bone_axis(side, kForearm);
  const auto knuckle = [&](std::size_t finger) {
    return body.role_map[role_of(side, kFingers + finger * kKnuckles)];
  };
  const auto between = [&](int from, int to) {
    return body.model[to].column(3) - body.model[from].column(3);
  };
  const int wrist = body.role_map.at(side, kHand);
  const int outermost = knuckle(4) >= 0 ? knuckle(4) : knuckle(3);
  Quatd hand = body.frames[role_of(side, kForearm)];
  if (wrist >= 0 && knuckle(1) >= 0 && outermost >= 0) {
    hand = aimed(hand, axis, between(wrist, knuckle(1)) + between(wrist, outermost));
    hand = twisted(hand, axis, kFront, between(outermost, knuckle(1)));
  } else if (wrist >= 0 && body.scene->meshes.empty()) {
    hand = aimed(hand, axis, body.to_tip(wrist, rotate(hand, axis)).value_or(rotate(hand, axis)));
    // An elbow's hinge may be askew to the palm, which the hand's own axes then show.
    const Quatd axes = decompose(body.model[wrist]).rotation;
    const Quatd square = axes * nearest_quarter_turns(conjugate(axes) * hand);
    if (has_orderly_axes(body) && dot(rotate(square, axis), rotate(hand, axis)) > kAlongHand)
      hand = aimed(square, axis, rotate(hand, axis));
  }
  body.frames[role_of(side, kHand)] = hand;
  for (std::size_t i = 0; i < kFingerCount * kKnuckles; ++i) {
    const Role role = role_of(side, kFingers + i);
    body.frames[role] = body.frames[parent_role(role)];
    if ((i + 1) % kKnuckles == 0 || body.role_map[role] < 0 || body.role_map[role + 1] < 0)
      continue;
    body.frames[role] =
        aimed(body.frames[role], axis, between(body.role_map[role], body.role_map[role + 1]));
  }
}

}  // namespace

void frame_limbs(Body& body, std::span<const SampledPose> poses) {
  for (const Limb& limb : kLimbs) {
    if (limb.upper == kUpperArm && !body.has_arm(limb.side)) continue;
    frame_bones(body, limb, poses);
    if (limb.upper == kUpperArm) frame_hand(body, limb.side);
  }
}

}  // namespace tarsus::retargeting
