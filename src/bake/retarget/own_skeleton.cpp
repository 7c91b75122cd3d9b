#include "bake/retarget/own_skeleton.hpp"

#include <algorithm>
#include <cmath>

#include "tarsus/core/names.hpp"

namespace tarsus::retargeting {
namespace {

/// The cosines of 10 degrees, and of 30 for where a limb starts, which a clip may move.
constexpr double kSameBone = 0.985;
constexpr double kSameSocket = 0.866;

Vec3d from_to(const Body& body, int from, int to) {
  return body.model[to].column(3) - body.model[from].column(3);
}

bool has_names_of(const Body& body, const Body& other) {
  for (Role role = kChest; role < kRoleCount; ++role) {
    if (body.role_map[role] >= 0 && other.role_map[role] >= 0 &&
        namesake(body, body.role_map[role], other) != other.role_map[role]) {
      return false;
    }
  }
  return true;
}

}  // namespace

int namesake(const Body& body, int joint, const Body& other) {
  const auto name_of = [](const SourceJoint& one) { return detail::without_namespace(one.name); };
  const std::vector<SourceJoint>& joints = other.scene->joints;
  const auto found = std::ranges::find(joints, name_of(body.scene->joints[joint]), name_of);
  return found == joints.end() ? -1 : static_cast<int>(found - joints.begin());
}

bool has_axes_of(const Body& body, const Body& twin) {
  for (Role role = kChest; role < kRoleCount; ++role) {
    if (body.role_map[role] < 0 || twin.role_map[role] < 0) continue;
    const Vec3d ours = body.locals[body.role_map[role]].translation;
    const Vec3d theirs = twin.locals[twin.role_map[role]].translation;
    const bool is_socket = std::ranges::any_of(
        kLimbs, [&](const Limb& limb) { return role == role_of(limb.side, limb.upper); });
    if (dot(ours, theirs) < (is_socket ? kSameSocket : kSameBone) * length(ours) * length(theirs))
      return false;
  }
  return has_names_of(body, twin);
}

bool is_own_skeleton(const Body& source, const Body& rig) {
  if (source.legs == 0 || !source.scene->meshes.empty() || rig.scene->meshes.empty() ||
      !has_names_of(source, rig) || std::abs(source.floor) > source.leg / 4) {
    return false;
  }
  const auto bone = [](const Body& body, int joint) {
    const int parent = body.scene->joints[joint].parent;
    return parent < 0 ? 0 : length(from_to(body, parent, joint));
  };
  const double scale =
      bone(rig, rig.role_map.at(0, kShin)) / bone(source, source.role_map.at(0, kShin));
  std::vector<Role> roles{kChest, kNeck};
  for (const Limb& limb : kLimbs) roles.push_back(role_of(limb.side, limb.lower));
  return std::ranges::all_of(roles, [&](Role role) {
    if (source.role_map[role] < 0 || rig.role_map[role] < 0)
      return source.role_map[role] == rig.role_map[role];
    return std::abs(scale * bone(source, source.role_map[role]) - bone(rig, rig.role_map[role])) <
           0.003 * rig.leg;
  });
}

void align_own_skeleton(Body& source, const Body& rig) {
  for (std::size_t i = 0; i < rig.legs; ++i)
    source.soles[i].ankle_height = rig.soles[i].ankle_height * source.leg / rig.leg;
  const auto align = [&](int joint, int child) {
    const std::array theirs{namesake(source, joint, rig), namesake(source, child, rig)};
    if (theirs[0] < 0 || theirs[1] < 0 || length(from_to(source, joint, child)) < 0.01 * source.leg)
      return;
    const auto role =
        std::ranges::find(source.role_map.joints, joint) - source.role_map.joints.begin();
    const bool has_role = role < std::ssize(source.frames);
    const Quatd target = has_role ? rig.frames[role] : rig.chain_frames[theirs[0]];
    const Quatd frame = aimed(has_role ? source.frames[role] : source.chain_frames[joint],
                              rotate(conjugate(target), from_to(rig, theirs[0], theirs[1])),
                              from_to(source, joint, child));
    source.chain_frames[joint] = frame;
    if (has_role) source.frames[role] = frame;
  };
  const RoleMap& roles = source.role_map;
  if (roles[kHead] >= 0) {
    const std::vector<int> spine = chain_between(*source.scene, roles[kHips], roles[kHead]);
    for (std::size_t i = 1; i < spine.size(); ++i) align(spine[i - 1], spine[i]);
  }
  for (const std::size_t side : kSides) {
    for (const Part part : {kShoulder, kFoot}) {
      const int child = roles[role_of(side, part + 1)];
      if (roles.at(side, part) >= 0 && child >= 0) align(roles.at(side, part), child);
    }
  }
}

}  // namespace tarsus::retargeting
