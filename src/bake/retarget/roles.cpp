#include "bake/retarget/roles.hpp"

#include <algorithm>
#include <map>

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

std::vector<int> ancestors_of(const Scene& scene, int joint) {
  std::vector<int> joints;
  for (; joint >= 0; joint = scene.joints[joint].parent) joints.push_back(joint);
  return joints;
}

bool descends(const Scene& scene, int joint, int ancestor) {
  while (joint >= 0 && joint != ancestor) joint = scene.joints[joint].parent;
  return joint >= 0;
}

int common_ancestor(const Scene& scene, int a, int b) {
  const std::vector<int> above_a = ancestors_of(scene, a);
  const std::vector<int> above_b = ancestors_of(scene, b);
  const auto parting =
      std::mismatch(above_a.rbegin(), above_a.rend(), above_b.rbegin(), above_b.rend()).first;
  return parting == above_a.rbegin() ? -1 : *std::prev(parting);
}

std::vector<int> chain_between(const Scene& scene, int top, int bottom) {
  const std::vector<int> above = ancestors_of(scene, bottom);
  const auto found = std::find(above.rbegin(), above.rend(), top);
  return found == above.rend() ? std::vector{top, bottom} : std::vector(found, above.rend());
}

namespace {

/// Not so if what were taken for legs are a dinosaur's arms.
bool stands_on_its_feet(const Body& body) {
  const Vec3d up = rotate(body.facing, kUp);
  const double ankle = dot(body.point(body.model, 0, kFoot), up);
  for (int joint = 0; joint < std::ssize(body.model); ++joint) {
    const bool is_below = dot(body.model[joint].column(3), up) < ankle - 0.6 * body.leg;
    if (is_below && !descends(*body.scene, body.role_map[kHips], joint)) return false;
  }
  return true;
}

/// No roles at all, unless the rig stands on two legs.
RoleMap map_humanoid(const Scene& scene) {
  const std::vector<Mat4d> rest = rest_matrices(scene);
  for (const auto find : {map_by_name, map_by_shape}) {
    const RoleMap role_map = find(scene, rest);
    if (!role_map.has_legs()) continue;
    const std::optional<Body> body = humanoid_body(scene, role_map);
    return body && stands_on_its_feet(*body) ? role_map : RoleMap{};
  }
  return {};
}

/// The joints with a role, and those between two of them, which are posed by those.
std::vector<bool> mapped_joints(const Scene& scene, const RoleMap& role_map) {
  std::vector<bool> taken(scene.joints.size());
  for (Role role = 0; role < kRoleCount && role_map[kHips] >= 0; ++role) {
    if (role_map[role] < 0) continue;
    Role above = role == kHips ? kHips : parent_role(role);
    while (role_map[above] < 0) above = parent_role(above);
    for (const int joint : chain_between(scene, role_map[above], role_map[role]))
      taken[joint] = true;
  }
  return taken;
}

void pair_by_name(const Scene& source, const RoleMap& source_roles, const Scene& rig,
                  const RoleMap& rig_roles, std::vector<JointPair>& map) {
  const std::vector<bool> source_taken = mapped_joints(source, source_roles);
  const std::vector<bool> rig_taken = mapped_joints(rig, rig_roles);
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
}  // namespace retargeting

std::vector<JointPair> match_joints(const Scene& source, const Scene& rig) {
  retargeting::RoleMap from = retargeting::map_humanoid(source);
  retargeting::RoleMap to = retargeting::map_humanoid(rig);
  if (!from.has_legs() || !to.has_legs()) from = to = {};
  std::vector<JointPair> map;
  const std::vector<std::string> roles = humanoid_roles();
  for (std::size_t role = 0; role < roles.size(); ++role) {
    if (from[role] < 0 && to[role] < 0) continue;
    map.push_back({roles[role], from[role] < 0 ? "" : source.joints[from[role]].name,
                   to[role] < 0 ? "" : rig.joints[to[role]].name});
  }
  retargeting::pair_by_name(source, from, rig, to, map);
  return map;
}

}  // namespace tarsus
