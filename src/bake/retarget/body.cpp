#include "bake/retarget/body.hpp"

#include <algorithm>

#include "tarsus/anim/bind_pose.hpp"
#include "tarsus/core/names.hpp"
#include "tarsus/scene/evaluate.hpp"

// Finds a rig's reference pose, and the frame that takes each of its parts to a T-pose.

namespace tarsus::retargeting {
namespace {

constexpr double kMostPosesTried = 600;
/// The sine of the least bend that shows which way a knee or an elbow hinges.
constexpr double kClearBend = 0.15;
/// The cosine of 10 degrees.
constexpr double kSameWay = 0.985;

/// From the pelvis up the back.
Vec3d trunk_direction(const Body& body, std::span<const Mat4d> pose) {
  for (const Role role : {kNeck, kHead, kChest}) {
    if (body.role_map[role] >= 0)
      return normalized(pose[body.role_map[role]].column(3) - body.pelvis(pose));
  }
  return -normalized(body.bone(pose, 0, kThigh) + body.bone(pose, 1, kThigh));
}

/// Whether the trunk is within some 50 degrees of `up`, and so are the bones of `legs` legs or
/// more.
bool is_upright(const Body& body, std::span<const Mat4d> pose, Vec3d up, int legs) {
  constexpr double kLeastCosine = 0.6;
  const auto stands = [&](std::size_t side) {
    return std::ranges::all_of(std::array{kThigh, kShin}, [&](Part part) {
      return -dot(normalized(body.bone(pose, side, part)), up) > kLeastCosine;
    });
  };
  return dot(trunk_direction(body, pose), up) > kLeastCosine &&
         std::ranges::count_if(kSides, stands) >= legs;
}

Vec3d nearest_axis(Vec3d v) {
  std::size_t longest = 0;
  for (const std::size_t axis : {1, 2}) {
    if (std::abs(v[axis]) > std::abs(v[longest])) longest = axis;
  }
  Vec3d unit;
  unit[longest] = v[longest] < 0 ? -1 : 1;
  return unit;
}

bool stands_at_rest(const Body& body, Vec3d up) {
  return is_upright(body, body.model, up, 2) && std::ranges::none_of(kSides, [&](std::size_t side) {
           return body.has_arm(side) &&
                  dot(normalized(body.bone(body.model, side, kUpperArm)), up) > 0.7;
         });
}

/// A file with only motion often has one of its frames for a rest pose.
bool is_symmetric_at_rest(const Body& body) {
  const Vec3d left =
      normalized(body.point(body.model, 0, kThigh) - body.point(body.model, 1, kThigh));
  return std::ranges::all_of(std::array{kUpperArm, kForearm, kThigh, kShin}, [&](Part part) {
    if (part < kThigh && !(body.has_arm(0) && body.has_arm(1))) return true;
    const Vec3d bone = normalized(body.bone(body.model, 0, part));
    return dot(bone - left * (2 * dot(bone, left)), normalized(body.bone(body.model, 1, part))) >
           kSameWay;
  });
}

std::vector<UprightPose> upright_poses(const Body& body) {
  const Scene& scene = *body.scene;
  double seconds = 0;
  for (const SourceClip& clip : scene.clips) seconds += clip.duration;
  const double step = std::max(1.0 / 30, seconds / kMostPosesTried);
  std::vector<UprightPose> poses;
  UprightPose pose{body.locals, body.model};
  double next = step / 2;
  for (const SourceClip& clip : scene.clips) {
    for (; next <= std::max(clip.duration, step); next += step) {
      evaluate(scene, clip, next, pose.locals);
      to_model_space(scene, pose.locals, pose.model);
      // A runner's foot is flat while the other leg is folded.
      if (is_upright(body, pose.model, kUp, 1)) poses.push_back(pose);
    }
    next -= std::max(clip.duration, step);
  }
  return poses;
}

/// Makes the mean of the poses the reference, and returns which way is up in it.
Vec3d take_mean_pose(Body& body, std::span<const UprightPose> poses) {
  const int hips = body.role_map[kHips];
  body.locals = poses.front().locals;
  for (int joint = 0; joint < std::ssize(body.locals); ++joint) {
    if (joint == hips || !descends(*body.scene, joint, hips)) continue;
    Quatd sum{0, 0, 0, 0};
    for (const UprightPose& pose : poses) {
      const Quatd rotation = pose.locals[joint].rotation;
      sum = dot(sum, rotation) < 0 ? sum - rotation : sum + rotation;
    }
    body.locals[joint].rotation = normalized(sum);
  }
  to_model_space(*body.scene, body.locals, body.model);
  body.is_at_rest = false;
  Vec3d up;
  for (const UprightPose& pose : poses)
    up += rotate(conjugate(body.rotation_since_reference(pose.model, hips)), kUp);
  return normalized(up);
}

/// Frames for a limb's two bones: the trunk's, swung onto each in turn. In a pose of no one's
/// design that leaves their twist open, so the bend between them settles it.
void frame_limb(Body& body, std::size_t side, Part upper, Vec3d hinge_axis) {
  const auto lower = static_cast<Part>(upper + 1);
  const Vec3d axis = bone_axis(side, upper);
  const Vec3d first = normalized(body.bone(body.model, side, upper));
  const Vec3d second = normalized(body.bone(body.model, side, lower));
  Quatd frame = aimed(body.facing, axis, first);
  if (const Vec3d hinge = cross(first, second); !body.is_at_rest && length(hinge) > kClearBend)
    frame = twisted(frame, axis, hinge_axis, hinge);
  body.frames[role_of(side, upper)] = frame;
  body.frames[role_of(side, lower)] = aimed(frame, axis, second);
}

/// Knuckles show how a hand lies in any pose. Without them, its wrist is taken to be straight.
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

void frame_parts(Body& body, Vec3d up) {
  const Vec3d left = body.point(body.model, 0, kThigh) - body.point(body.model, 1, kThigh);
  body.facing = twisted(shortest_arc(kUp, up), kUp, kLeft, left);
  body.frames.fill(body.facing);
  for (const std::size_t side : kSides) {
    frame_limb(body, side, kThigh, kLeft);
    if (!body.has_arm(side)) continue;
    frame_limb(body, side, kUpperArm, side == 0 ? -kUp : kUp);
    frame_hand(body, side);
  }
}

/// The joint of `other` that has this one's name, or -1.
int namesake(const Body& body, int joint, const Body& other) {
  const auto name_of = [](const SourceJoint& one) { return detail::without_namespace(one.name); };
  const std::vector<SourceJoint>& joints = other.scene->joints;
  const auto found = std::ranges::find(joints, name_of(body.scene->joints[joint]), name_of);
  return found == joints.end() ? -1 : static_cast<int>(found - joints.begin());
}

/// Whether each joint with a role has the same name in both, and lies the same way from its parent.
bool has_axes_of(const Body& body, const Body& twin) {
  for (Role role = kChest; role < kRoleCount; ++role) {
    if (body.role_map[role] < 0 || twin.role_map[role] < 0) continue;
    const Vec3d ours = body.locals[body.role_map[role]].translation;
    const Vec3d theirs = twin.locals[twin.role_map[role]].translation;
    if (namesake(body, body.role_map[role], twin) != twin.role_map[role] ||
        dot(ours, theirs) < kSameWay * length(ours) * length(theirs)) {
      return false;
    }
  }
  return true;
}

void borrow_pose(Body& body, const Body& twin) {
  const int hips = body.role_map[kHips];
  for (int joint = 0; joint < std::ssize(body.locals); ++joint) {
    if (joint == hips || !descends(*body.scene, joint, hips)) continue;
    if (const int other = namesake(body, joint, twin); other >= 0)
      body.locals[joint].rotation = twin.locals[other].rotation;
  }
  // What is above the hips may differ, so theirs is matched in model space.
  const Quatd above = decompose(body.model[hips]).rotation * conjugate(body.locals[hips].rotation);
  body.locals[hips].rotation =
      conjugate(above) * decompose(twin.model[twin.role_map[kHips]]).rotation;
  to_model_space(*body.scene, body.locals, body.model);
}

/// Where a skinned rig was saved in a pose, its bind pose is the one that was modelled.
void take_bind_pose(Body& body) {
  const Result<Skeleton> skeleton = make_skeleton(*body.scene);
  if (!skeleton) return;
  const Pose rest(*skeleton);
  const Pose bound = neutral_poses(*skeleton, make_skins(*body.scene)).front();
  Body posed = body;
  for (std::size_t joint = 0; joint < body.locals.size(); ++joint) {
    const Transformd local = cast<double>(bound.get(joint));
    // No scale is keyed in the result.
    if (length(local.scale - body.locals[joint].scale) > 1e-3 * length(local.scale)) return;
    if (bound.get(joint) == rest.get(joint)) continue;
    posed.locals[joint].translation = local.translation;
    posed.locals[joint].rotation = normalized(local.rotation);
  }
  to_model_space(*body.scene, posed.locals, posed.model);
  if (stands_at_rest(posed, nearest_axis(trunk_direction(posed, posed.model))) &&
      is_symmetric_at_rest(posed))
    body = std::move(posed);
}

/// The middle of the forearm's children or, with none, straight on from the upper arm.
Vec3d find_wrist(const Body& body, std::size_t side) {
  const int forearm = body.role_map.at(side, kForearm);
  Vec3d sum;
  double children = 0;
  for (const SourceJoint& joint : body.scene->joints) {
    if (joint.parent != forearm) continue;
    sum += joint.rest.translation;
    ++children;
  }
  if (length(sum) > 0) return sum / children;
  const Vec3d onward = body.model[forearm].column(3) + body.bone(body.model, side, kUpperArm);
  return transform_point(affine_inverse(body.model[forearm]).value_or(Mat4d{}), onward);
}

}  // namespace

Vec3d Body::bone(std::span<const Mat4d> pose, std::size_t side, Part part) const {
  const auto next = static_cast<Part>(part + 1);
  if (role_map.at(side, next) < 0) return pose[role_map.at(side, part)].linear() * wrists[side];
  return point(pose, side, next) - point(pose, side, part);
}

Quatd Body::rotation_since_reference(std::span<const Mat4d> pose, int joint) const {
  return decompose(pose[joint] * affine_inverse(model[joint]).value_or(Mat4d{})).rotation;
}

Body plain_body(const Scene& scene) {
  Body body{.scene = &scene, .model = rest_matrices(scene)};
  for (const SourceJoint& joint : scene.joints) body.locals.push_back(joint.rest);
  return body;
}

std::optional<Body> humanoid_body(const Scene& scene, const RoleMap& role_map, const Body* twin) {
  Body body = plain_body(scene);
  body.role_map = role_map;
  const auto find_wrists = [&] {
    for (const std::size_t side : kSides) {
      if (body.has_arm(side)) body.wrists[side] = find_wrist(body, side);
    }
  };
  find_wrists();
  if (!scene.skins.empty()) take_bind_pose(body);
  if (twin != nullptr && has_axes_of(body, *twin)) borrow_pose(body, *twin);
  find_wrists();
  Vec3d up = nearest_axis(trunk_direction(body, body.model));
  const bool stands = stands_at_rest(body, up);
  // A skin is modelled standing on the floor, so its rest pose tells all.
  const bool is_known = stands && up == kUp && !scene.meshes.empty();
  const std::vector<UprightPose> upright =
      is_known ? std::vector<UprightPose>{} : upright_poses(body);
  if (!stands && upright.empty()) return std::nullopt;
  if (!upright.empty() && !(stands && is_symmetric_at_rest(body)))
    up = take_mean_pose(body, upright);

  for (const std::size_t side : kSides) {
    for (const Part part : {kThigh, kShin})
      body.leg += length(body.bone(body.model, side, part)) / 2;
  }
  frame_parts(body, up);
  measure_soles(body, upright);
  return body;
}

}  // namespace tarsus::retargeting
