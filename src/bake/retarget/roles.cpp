#include "bake/retarget/roles.hpp"

#include <algorithm>
#include <iterator>
#include <map>

#include "bake/locomotion/steps.hpp"
#include "bake/retarget/body.hpp"
#include "tarsus/bake/retarget.hpp"
#include "tarsus/core/names.hpp"
#include "tarsus/scene/evaluate.hpp"

namespace tarsus {

std::vector<std::string> humanoid_roles() {
  std::vector<std::string> roles{"hips", "chest", "neck", "head"};
  for (const std::string side : {"left_", "right_"}) {
    for (const char* part :
         {"shoulder", "upper_arm", "forearm", "hand", "thigh", "shin", "foot", "toe"}) {
      roles.push_back(side + part);
    }
    for (const char* finger : {"thumb_", "index_", "middle_", "ring_", "little_"}) {
      for (const char knuckle : {'1', '2', '3'}) roles.push_back(side + finger + knuckle);
    }
  }
  return roles;
}

namespace retargeting {

Role parent_role(Role role) {
  if (role <= kHead) return role - 1;
  const std::size_t side = role >= role_of(1, 0) ? 1 : 0;
  const std::size_t part = role - role_of(side, 0);
  if (part == kShoulder) return kChest;
  if (part == kThigh) return kHips;
  const bool starts_finger = part >= kFingers && (part - kFingers) % kKnuckles == 0;
  return starts_finger ? role_of(side, kHand) : role - 1;
}

bool RoleMap::has_legs() const {
  return joints[kHips] >= 0 && std::ranges::all_of(kSides, [&](std::size_t side) {
           return at(side, kThigh) >= 0 && at(side, kShin) >= 0 && at(side, kFoot) >= 0;
         });
}

namespace {

/// Not so if what were taken for legs are a dinosaur's arms.
bool stands_on_its_feet(const Body& body) {
  if (body.legs == 4) return true;
  const Vec3d up = rotate(body.facing, kUp);
  const double ankle = dot(body.point(body.model, 0, kFoot), up);
  for (int joint = 0; joint < std::ssize(body.model); ++joint) {
    const bool is_below = dot(body.model[joint].column(3), up) < ankle - 0.6 * body.leg;
    if (is_below && !descends(*body.scene, body.role_map[kHips], joint)) return false;
  }
  return true;
}

/// A capture's zero pose may be no pose, but its mean one stands. These are that, with the trunk as
/// it is at a few times.
std::vector<std::vector<Mat4d>> mean_poses(const Scene& scene, const SourceClip& clip) {
  constexpr int kSamples = 64;
  constexpr int kPoses = 8;
  std::vector<MeanRotation> means(scene.joints.size());
  std::vector<Transformd> locals(means.size());
  for (int i = 0; i < kSamples; ++i) {
    evaluate(scene, clip, clip.duration * i / kSamples, locals);
    for (std::size_t joint = 0; joint < means.size(); ++joint)
      means[joint].add(locals[joint].rotation);
  }
  const std::vector<int> trunk = detail::find_trunk(scene, {});
  std::vector<std::vector<Mat4d>> poses;
  for (int i = 0; i < kPoses; ++i) {
    evaluate(scene, clip, clip.duration * i / kPoses, locals);
    for (int joint = 0; joint < std::ssize(means); ++joint) {
      if (std::ranges::count(trunk, joint) == 0) locals[joint].rotation = means[joint].value();
    }
    to_model_space(scene, locals, poses.emplace_back(means.size()));
  }
  return poses;
}

/// In mid-stride, the two sides' joints may be told differently.
bool is_symmetric(const Scene& scene, const RoleMap& role_map) {
  return std::ranges::all_of(std::array{kUpperArm, kHand, kThigh, kFoot}, [&](Part part) {
    return ancestors_of(scene, role_map.at(0, part)).size() ==
           ancestors_of(scene, role_map.at(1, part)).size();
  });
}

struct Anatomy {
  RoleMap role_map;
  /// 0 for a rig that stands on neither two nor four.
  std::size_t legs = 0;
};

Anatomy find_anatomy(const Scene& scene) {
  const std::vector<Mat4d> rest = rest_matrices(scene);
  const auto judged = [&](const RoleMap& role_map) {
    const std::optional<Body> body =
        role_map.has_legs() ? find_body(scene, role_map) : std::nullopt;
    return body && stands_on_its_feet(*body) ? Anatomy{role_map, body->legs} : Anatomy{};
  };
  Anatomy found;
  for (const auto find : {map_by_table, map_by_name, map_by_shape}) {
    const RoleMap role_map = find(scene, rest);
    if (!role_map.has_legs()) continue;
    found = judged(role_map);
    break;
  }
  if (found.legs == 2) return found;
  // A name such as "Foot" may be a paw or the hock above it, so shape comes first.
  std::vector<std::vector<Mat4d>> poses;
  for (Body& modelled : modelled_bodies(scene)) poses.push_back(std::move(modelled.model));
  if (scene.meshes.empty() && !scene.clips.empty())
    std::ranges::move(mean_poses(scene, scene.clips.front()), std::back_inserter(poses));
  for (const std::vector<Mat4d>& pose : poses) {
    const RoleMap role_map = map_four_legs(scene, pose);
    if (const Anatomy animal = is_symmetric(scene, role_map) ? judged(role_map) : Anatomy{};
        animal.legs == 4)
      return animal;
  }
  return found;
}

/// The joints with a role, those between two of them, and an animal's tail.
std::vector<bool> mapped_joints(const Scene& scene, const Anatomy& anatomy) {
  const RoleMap& role_map = anatomy.role_map;
  std::vector<bool> taken(scene.joints.size());
  for (const int joint : anatomy.legs == 4 ? find_tail(scene) : std::vector<int>{})
    taken[joint] = true;
  for (Role role = 0; role < kRoleCount && role_map[kHips] >= 0; ++role) {
    if (role_map[role] < 0) continue;
    Role above = role == kHips ? kHips : parent_role(role);
    while (role_map[above] < 0) above = parent_role(above);
    for (const int joint : chain_between(scene, role_map[above], role_map[role]))
      taken[joint] = true;
  }
  return taken;
}

void pair_by_name(const Scene& source, const Anatomy& from, const Scene& rig, const Anatomy& to,
                  std::vector<JointPair>& map) {
  std::vector<bool> source_taken = mapped_joints(source, from);
  std::vector<bool> rig_taken = mapped_joints(rig, to);
  for (const char* name : {"leftEye", "rightEye", "jaw"}) {
    const std::array joints{joint_in_table(source, name), joint_in_table(rig, name)};
    if (joints[0] < 0 || joints[1] < 0 || source_taken[joints[0]] || rig_taken[joints[1]]) continue;
    map.push_back({"", source.joints[joints[0]].name, rig.joints[joints[1]].name});
    source_taken[joints[0]] = rig_taken[joints[1]] = true;
  }
  std::map<std::string_view, const SourceJoint*> free;
  for (std::size_t i = 0; i < source.joints.size(); ++i) {
    const std::string_view name = detail::without_namespace(source.joints[i].name);
    // Such a name is only a place in its file.
    if (!source_taken[i] && !name.starts_with("node_")) free.emplace(name, &source.joints[i]);
  }
  for (std::size_t i = 0; i < rig.joints.size(); ++i) {
    const auto found = free.find(detail::without_namespace(rig.joints[i].name));
    if (rig_taken[i] || found == free.end()) continue;
    map.push_back({"", found->second->name, rig.joints[i].name});
    free.erase(found);
  }
}

}  // namespace

std::size_t count_legs(const Scene& scene) { return find_anatomy(scene).legs; }

}  // namespace retargeting

std::vector<JointPair> match_joints(const Scene& source, const Scene& rig) {
  retargeting::Anatomy performer = retargeting::find_anatomy(source);
  retargeting::Anatomy character = retargeting::find_anatomy(rig);
  if (performer.legs != character.legs) performer = character = {};
  const retargeting::RoleMap& from = performer.role_map;
  const retargeting::RoleMap& to = character.role_map;
  std::vector<JointPair> map;
  const std::vector<std::string> roles = humanoid_roles();
  for (std::size_t role = 0; role < roles.size(); ++role) {
    if (from[role] < 0 && to[role] < 0) continue;
    map.push_back({roles[role], from[role] < 0 ? "" : source.joints[from[role]].name,
                   to[role] < 0 ? "" : rig.joints[to[role]].name});
  }
  retargeting::pair_by_name(source, performer, rig, character, map);
  return map;
}

}  // namespace tarsus
