#include "bake/retarget/body.hpp"

#include <algorithm>

#include "bake/retarget/flesh.hpp"
#include "bake/retarget/own_skeleton.hpp"
#include "tarsus/anim/bind_pose.hpp"
#include "tarsus/core/names.hpp"
#include "tarsus/scene/evaluate.hpp"

// Finds a rig's reference pose, and whether it stands on two legs or on four.

namespace tarsus::retargeting {
namespace {

constexpr double kMostPosesTried = 600;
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

/// Along any axis.
bool stands_at_rest(const Body& body) {
  const Vec3d up = nearest_axis(trunk_direction(body, body.model));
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

/// Whether the back is level, and four paws are below it with the knees clear of the floor.
bool is_on_four_legs(const Body& body, std::span<const Mat4d> pose) {
  if (std::ranges::any_of(kSides, [&](std::size_t side) {
        return !body.has_arm(side) || body.role_map.at(side, kHand) < 0;
      })) {
    return false;
  }
  return std::abs(normalized(body.shoulders(pose) - body.pelvis(pose)).y) < 0.6 &&
         std::ranges::all_of(
             kLimbs,
             [&](const Limb& limb) {
               const Vec3d paw = body.point(pose, limb.side, limb.end);
               const Vec3d leg = body.point(pose, limb.side, limb.upper) - paw;
               return normalized(leg).y > 0.6 &&
                      body.point(pose, limb.side, limb.lower).y - paw.y > 0.1 * leg.y;
             });
}

std::vector<SampledPose> sample_poses(const Body& body) {
  const Scene& scene = *body.scene;
  double seconds = 0;
  for (const SourceClip& clip : scene.clips) seconds += clip.duration;
  const double step = std::max(1.0 / 30, seconds / kMostPosesTried);
  std::vector<SampledPose> poses;
  SampledPose pose{body.locals, body.model};
  double next = step / 2;
  for (const SourceClip& clip : scene.clips) {
    for (; next <= std::max(clip.duration, step); next += step) {
      evaluate(scene, clip, next, pose.locals);
      to_model_space(scene, pose.locals, pose.model);
      // A runner's foot is flat while the other leg is folded.
      pose.stands = is_upright(body, pose.model, kUp, 1);
      poses.push_back(pose);
    }
    next -= std::max(clip.duration, step);
  }
  return poses;
}

void set_model_rotation(Body& body, int joint, Quatd rotation) {
  Quatd& local = body.locals[joint].rotation;
  local = local * conjugate(decompose(body.model[joint]).rotation) * rotation;
  to_model_space(*body.scene, body.locals, body.model);
}

/// Where axes are orderly, a wrist or a finger is straight at rest even if the rest pose is none.
/// Their mean would take a fist, or a palm that is turned up throughout, for neutral.
void straighten_hands(Body& body) {
  const Scene& scene = *body.scene;
  const auto straight = [&](int joint) {
    return nearest_quarter_turns(scene.joints[joint].rest.rotation);
  };
  for (const std::size_t side : kSides) {
    const int forearm = body.role_map.at(side, kForearm);
    const int hand = body.role_map.at(side, kHand);
    if (!body.has_arm(side) || hand < 0 || !descends(scene, hand, forearm)) continue;
    // Not so if the hand's axes were set by another rule than the forearm's.
    const Vec3d ahead = scene.joints[hand].rest.translation;
    if (dot(rotate(body.locals[hand].rotation * conjugate(straight(hand)), ahead), ahead) < 0)
      continue;
    Quatd& elbow = body.locals[forearm].rotation;
    const Vec3d bone = rotate(conjugate(decompose(body.model[forearm]).rotation),
                              normalized(body.bone(body.model, side, kForearm)));
    elbow = aimed(straight(forearm), bone, rotate(elbow, bone));
    for (const int joint : chain_between(scene, forearm, hand)) {
      if (joint != forearm) body.locals[joint].rotation = straight(joint);
    }
    for (std::size_t finger = 0; finger < kFingerCount; ++finger) {
      const int last = body.role_map[role_of(side, kFingers + (finger + 1) * kKnuckles - 1)];
      if (last >= 0) body.locals[last].rotation = straight(last);
    }
  }
  to_model_space(scene, body.locals, body.model);
}

/// Makes the reference the mean of the poses that stand, or of all if none does.
void take_mean_pose(Body& body, std::span<const SampledPose> all) {
  std::vector<const SampledPose*> poses;
  const bool any_stands = std::ranges::any_of(all, &SampledPose::stands);
  for (const SampledPose& pose : all) {
    if (pose.stands || !any_stands) poses.push_back(&pose);
  }
  const int hips = body.role_map[kHips];
  body.locals = poses.front()->locals;
  for (int joint = 0; joint < std::ssize(body.locals); ++joint) {
    if (joint == hips || !descends(*body.scene, joint, hips)) continue;
    MeanRotation mean;
    for (const SampledPose* pose : poses) mean.add(pose->locals[joint].rotation);
    body.locals[joint].rotation = mean.value();
  }
  to_model_space(*body.scene, body.locals, body.model);
  body.is_at_rest = false;
  Vec3d up = any_stands ? Vec3d{} : trunk_direction(body, body.model);
  for (const SampledPose* pose : poses) {
    if (any_stands) up += rotate(conjugate(body.rotation_since_reference(pose->model, hips)), kUp);
  }
  set_model_rotation(body, hips, shortest_arc(up, kUp) * decompose(body.model[hips]).rotation);
}

void borrow_pose(Body& body, const Body& twin) {
  const int hips = body.role_map[kHips];
  for (int joint = 0; joint < std::ssize(body.locals); ++joint) {
    if (joint == hips || !descends(*body.scene, joint, hips)) continue;
    if (const int other = namesake(body, joint, twin); other >= 0)
      body.locals[joint].rotation = twin.locals[other].rotation;
  }
  // What is above the hips may differ, so theirs is matched in model space.
  set_model_rotation(body, hips, decompose(twin.model[twin.role_map[kHips]]).rotation);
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

Body with_roles(Body body, const RoleMap& role_map) {
  body.role_map = role_map;
  for (const std::size_t side : kSides) {
    if (body.has_arm(side)) body.wrists[side] = find_wrist(body, side);
  }
  return body;
}

/// The first pose that it may have been modelled in and that stands, or else the rest pose.
Body as_modelled(const Scene& scene, const RoleMap& role_map) {
  Body body;
  for (Body& modelled : modelled_bodies(scene)) {
    body = with_roles(std::move(modelled), role_map);
    // A capture's zero pose may be a frame in which a person crawls.
    const bool may_be_animal =
        !scene.meshes.empty() || is_symmetric_at_rest(body) || !find_tail(scene).empty();
    body.legs = stands_at_rest(body)                                 ? 2
                : may_be_animal && is_on_four_legs(body, body.model) ? 4
                                                                     : 0;
    if (body.legs == 4 || (body.legs == 2 && is_symmetric_at_rest(body))) break;
  }
  return body;
}

/// For a rig whose rest pose is no pose. A person may crawl throughout, so an animal needs a tail.
std::size_t legs_in_poses(const Body& body, std::span<SampledPose> poses) {
  const auto on_four = [&](const SampledPose& pose) { return is_on_four_legs(body, pose.model); };
  const auto upright = std::ranges::count_if(
      poses, [&](const SampledPose& pose) { return is_upright(body, pose.model, kUp, 1); });
  if (std::ranges::count_if(poses, on_four) > upright && !find_tail(*body.scene).empty()) {
    for (SampledPose& pose : poses) pose.stands = on_four(pose);
    return 4;
  }
  const bool is_capture = !poses.empty() && body.scene->meshes.empty() && body.has_arm(0);
  return upright > 0 || (is_capture && find_tail(*body.scene).empty()) ? 2 : 0;
}

Quatd heading_in(const Body& body, std::span<const Mat4d> pose) {
  const Vec3d left = body.point(pose, 0, kThigh) - body.point(pose, 1, kThigh);
  return twisted({}, kUp, kLeft, nearest_axis(left * Vec3d{1, 0, 1}));
}

/// Sets the frames of the trunk as the reference pose has it, and the heading.
void face(Body& body, std::span<const SampledPose> poses) {
  const bool stands_along_axis = body.is_at_rest && body.legs == 2;
  const Vec3d up = stands_along_axis ? nearest_axis(trunk_direction(body, body.model)) : kUp;
  const Vec3d left = body.point(body.model, 0, kThigh) - body.point(body.model, 1, kThigh);
  body.facing = twisted(shortest_arc(kUp, up), kUp, kLeft, left);
  body.frames.fill(body.facing);
  body.chain_frames.assign(body.model.size(), body.facing);
  if (!body.is_at_rest || up != kUp) return;
  // A bare skeleton's rest pose may face anywhere, so its motion must bear that out.
  const Quatd heading = heading_in(body, body.model);
  if (poses.empty() || !body.scene->meshes.empty() ||
      std::abs(dot(heading, heading_in(body, poses.front().model))) > 0.9) {
    body.heading = heading;
  }
}

/// A long tail is modelled straight out or hanging, as it suits the artist, so its frames are those
/// of one that is straight out.
void frame_tail(Body& body) {
  const std::vector<int> tail = find_tail(*body.scene);
  const auto at = [&](std::size_t i) { return body.model[tail[i]].column(3); };
  if (tail.size() < 2 || length(at(tail.size() - 1) - at(0)) < body.leg / 2) return;
  for (std::size_t i = 0; i < tail.size(); ++i) {
    const std::size_t next = std::min(i + 1, tail.size() - 1);
    body.chain_frames[tail[i]] = aimed(body.facing, -kFront, at(next) - at(next - 1));
  }
}

double leg_length(const Body& body) {
  double sum = 0;
  for (const Limb& limb : std::span(kLimbs).first(body.legs)) {
    sum += body.legs == 2 ? length(body.bone(body.model, limb.side, kThigh)) +
                                length(body.bone(body.model, limb.side, kShin))
                          : body.point(body.model, limb.side, limb.upper).y -
                                body.point(body.model, limb.side, limb.end).y;
  }
  return sum / static_cast<double>(body.legs);
}

void find_stands_on_four_legs(const Body& body, std::vector<SampledPose>& poses) {
  for (SampledPose& pose : poses) pose.stands = is_on_four_legs(body, pose.model);
  // One that rests on the floor shows how it stands better than a clip does.
  const double paw = body.point(body.model, 0, kFoot).y;
  if (paw >= 0 && paw < body.pelvis(body.model).y / 3) poses.clear();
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

std::vector<int> Body::spine() const {
  const int hips = role_map[kHips];
  const int chest = role_map[kChest] >= 0 ? role_map[kChest] : role_map[kHead];
  const int top = descends(*scene, role_map[kHead], chest) ? role_map[kHead] : chest;
  if (top < 0) return {hips};
  std::vector<int> joints = ancestors_of(*scene, top);
  const int fork = common_ancestor(*scene, hips, top);
  const bool is_in_body = fork == hips || fork == chest ||
                          (fork >= 0 && length(model[fork].column(3) - pelvis(model)) < leg / 2);
  const auto end = std::ranges::find(joints, fork);
  joints.erase(is_in_body ? end + 1 : end, joints.end());
  std::ranges::reverse(joints);
  return joints;
}

std::vector<int> Body::hand_joints(std::size_t side) const {
  if (role_map.at(side, kHand) >= 0) return {role_map.at(side, kHand)};
  std::vector<int> joints;
  for (int joint = 0; joint < std::ssize(model) && has_arm(side); ++joint) {
    if (scene->joints[joint].parent == role_map.at(side, kForearm) &&
        std::ranges::count(role_map.joints, joint) == 0 &&
        length(locals[joint].translation - wrists[side]) < 0.2 * length(wrists[side])) {
      joints.push_back(joint);
    }
  }
  return joints;
}

Vec3d Body::carried(std::span<const Mat4d> pose, int joint, Vec3d point) const {
  return transform_point(pose[joint],
                         transform_point(affine_inverse(model[joint]).value_or(Mat4d{}), point));
}

std::optional<Vec3d> Body::to_tip(int joint, Vec3d expected) const {
  Vec3d farthest;
  for (int other = 0; other < std::ssize(model); ++other) {
    const SourceJoint& end = scene->joints[other];
    const bool is_marked = end.tip || detail::name_has_any(end.name, {"end", "nub", "tip", "top"});
    if (!is_marked || !descends(*scene, other, joint) ||
        detail::name_has_any(end.name, {"thumb", "eye", "jaw", "hair", "ear_"})) {
      continue;
    }
    const Vec3d to =
        transform_point(model[other], end.tip.value_or(Vec3d{})) - model[joint].column(3);
    if (length(to) > length(farthest)) farthest = to;
  }
  const bool is_likely = dot(normalized(farthest), normalized(expected)) > 0.55;
  return length(farthest) > 0.02 * leg && is_likely ? std::optional(farthest) : std::nullopt;
}

Quatd nearest_quarter_turns(Quatd rotation) {
  const Vec3d y = nearest_axis(rotate(rotation, kUp));
  const Vec3d x = nearest_axis(project_on_plane(rotate(rotation, kLeft), y));
  return Quatd::from_matrix(Mat3d::from_columns(x, y, cross(x, y)));
}

Body plain_body(const Scene& scene) {
  Body body{.scene = &scene, .model = rest_matrices(scene)};
  for (const SourceJoint& joint : scene.joints) body.locals.push_back(joint.rest);
  return body;
}

std::vector<Body> modelled_bodies(const Scene& scene) {
  const Body at_rest = plain_body(scene);
  if (scene.skins.empty()) return {at_rest};
  const Result<Skeleton> skeleton = make_skeleton(scene);
  if (!skeleton) return {at_rest};
  const Pose rest(*skeleton);
  const Pose bound = neutral_poses(*skeleton, make_skins(scene)).front();
  Body posed = at_rest;
  for (std::size_t joint = 0; joint < posed.locals.size(); ++joint) {
    const Transformd local = cast<double>(bound.get(joint));
    // No scale is keyed in the result.
    if (length(local.scale - posed.locals[joint].scale) > 1e-3 * length(local.scale))
      return {at_rest};
    if (bound.get(joint) == rest.get(joint)) continue;
    posed.locals[joint].translation = local.translation;
    posed.locals[joint].rotation = normalized(local.rotation);
  }
  to_model_space(scene, posed.locals, posed.model);
  return {posed, at_rest};
}

std::optional<Body> find_body(const Scene& scene, const RoleMap& role_map,
                              const BodyOptions& options) {
  Body body = as_modelled(scene, role_map);
  body.has_twin = options.twin != nullptr && has_axes_of(body, *options.twin);
  if (body.has_twin) {
    borrow_pose(body, *options.twin);
    body = with_roles(std::move(body), role_map);
    body.legs = options.twin->legs;
  }
  // A skin is modelled standing on the floor, so its rest pose tells all.
  const bool is_modelled =
      !scene.meshes.empty() &&
      (body.legs == 4 ||
       (body.legs == 2 && nearest_axis(trunk_direction(body, body.model)) == kUp));
  std::vector<SampledPose> poses = is_modelled ? std::vector<SampledPose>{} : sample_poses(body);
  // A zero pose that is none may happen to look upright.
  if (body.legs == 2 && !body.has_twin && legs_in_poses(body, poses) == 4) body.legs = 0;
  const bool is_designed =
      body.has_twin || body.legs == 4 || (body.legs == 2 && is_symmetric_at_rest(body));
  if (body.legs == 4) find_stands_on_four_legs(body, poses);
  if (body.legs == 0) body.legs = legs_in_poses(body, poses);
  if (body.legs == 0) return std::nullopt;
  if (!is_designed && !poses.empty()) take_mean_pose(body, poses);
  if (!body.is_at_rest && body.legs == 2 && has_orderly_axes(body)) straighten_hands(body);

  body.leg = leg_length(body);
  face(body, poses);
  body.flesh = gather_flesh(body);
  if (body.legs == 2) {
    // VRM fixes an avatar's rest pose.
    const bool is_bare = scene.meshes.empty() && !scene.avatar && !body.has_twin;
    body.is_doubted = !poses.empty() && (!body.is_at_rest || (options.doubts_rest && is_bare));
    frame_limbs(body, body.is_doubted ? poses : std::span<const SampledPose>{});
    if (body.is_doubted) frame_posture(body, poses);
  }
  if (body.legs == 4) frame_tail(body);
  measure_soles(body, poses);
  return body;
}

}  // namespace tarsus::retargeting
