#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "bake/retarget/joint_names.hpp"

// Maps joints to humanoid roles by the words in their names.

namespace tarsus::retargeting {
namespace {

/// Of the joints that are named as a limb's lower bone, one that carries its end comes first. Then
/// one that is named as the bone and not as its knee or elbow, which may be a pole or a helper.
int lower_bone(const Scene& scene, const Names& names, std::span<const int> candidates,
               std::span<const int> ends) {
  if (candidates.empty()) return -1;
  return std::ranges::min(candidates, {}, [&](int joint) {
    const bool carries =
        std::ranges::any_of(ends, [&](int end) { return descends(scene, end, joint); });
    return std::pair(!carries, names[joint].is({"knee", "elbow"}));
  });
}

void map_leg(const Scene& scene, const Names& names, std::size_t side, RoleMap& role_map) {
  std::vector<int> shins =
      names.all_named(side, {"shin", "calf", "knee", "lowerleg", "lowleg", "tibia"});
  if (const int upper = names.first(side, {"upleg", "upperleg", "thigh"}); upper >= 0) {
    const auto is_shin = [](const JointName& name) {
      return name.is({"leg"}) && !name.is({"upleg", "upperleg"});
    };
    std::ranges::copy(names.all(is_shin, upper), std::back_inserter(shins));
  }
  const int shin = lower_bone(scene, names, shins, names.all_named(side, {"foot", "ankle"}));
  if (shin < 0) return;
  int foot = names.first(side, {"foot", "ankle"}, shin);
  if (foot < 0) foot = names.first(side, {"foot", "ankle"});
  role_map[role_of(side, kThigh)] = names.bone_above(shin);
  role_map[role_of(side, kShin)] = shin;
  role_map[role_of(side, kFoot)] = foot;
  if (foot < 0) return;
  role_map[role_of(side, kToe)] =
      names.first(side, {"toe", "toes", "toebase", "ball", "foot", "footthumb"}, foot);
}

void map_arm(const Scene& scene, std::span<const Mat4d> rest, const Names& names, std::size_t side,
             RoleMap& role_map) {
  const int forearm = lower_bone(
      scene, names, names.all_named(side, {"forearm", "lowerarm", "lowarm", "elbow", "radius"}),
      names.all_named(side, {"hand", "wrist"}));
  const int upper = forearm < 0 ? -1 : names.bone_above(forearm);
  if (upper < 0) return;
  const int shoulder = names.first(side, {"clavicle", "collar", "shoulder"});
  int hand = names.first(side, {"hand", "wrist"}, forearm);
  if (hand < 0) hand = names.first(side, {"hand", "wrist"});
  role_map[role_of(side, kShoulder)] = shoulder == upper ? -1 : shoulder;
  role_map[role_of(side, kUpperArm)] = upper;
  role_map[role_of(side, kForearm)] = forearm;
  role_map[role_of(side, kHand)] = hand;
  map_fingers(scene, rest, names, side, hand < 0 ? forearm : hand, role_map);
}

/// The joint that carries both legs, unless that is a root on the floor from which they hang.
int find_hips(const Scene& scene, std::span<const Mat4d> rest, const Names& names,
              const RoleMap& role_map) {
  const int thigh = role_map.at(0, kThigh);
  if (thigh < 0 || role_map.at(1, kThigh) < 0) return -1;
  const int fork = common_ancestor(scene, thigh, role_map.at(1, kThigh));
  const int named = names.first({}, {"hips", "hip", "pelvis"});
  if (named >= 0 && descends(scene, fork, named)) return named;
  const auto from_thigh = [&](int joint) {
    return length(rest[joint].column(3) - rest[thigh].column(3));
  };
  if (fork >= 0 && !names[fork].is_helper &&
      from_thigh(fork) < 1.5 * from_thigh(role_map.at(0, kShin)))
    return fork;
  const int spine = names.first({}, {"spine"});
  return named >= 0 ? named : spine >= 0 ? spine : fork;
}

void map_trunk(const Scene& scene, std::span<const Mat4d> rest, const Names& names,
               RoleMap& role_map) {
  int head = names.first({}, {"head"});
  // Rigify numbers its spine all the way up to the head.
  if (const std::vector<int> spine = names.all_named({}, {"spine"}); head < 0 && spine.size() > 5)
    head = spine.back();
  const int left = role_map.at(0, kUpperArm);
  const int right = role_map.at(1, kUpperArm);
  int chest = common_ancestor(scene, left, right);
  if (chest >= 0 && names[chest].is({"neck"})) chest = scene.joints[chest].parent;
  // A torso may carry the hips as well as the arms. A root that does is down at the feet.
  const auto distance = [&](int from, int to) {
    return length(rest[from].column(3) - rest[to].column(3));
  };
  const bool is_torso = chest >= 0 && role_map.at(0, kFoot) >= 0 &&
                        distance(chest, left) < distance(chest, role_map.at(0, kFoot));
  if (!descends(scene, chest, role_map[kHips]) && !is_torso && left >= 0 && head >= 0) {
    chest = -1;
    for (const int joint : chain_between(scene, role_map[kHips], head)) {
      if (joint != head && rest[joint].column(3).y < rest[left].column(3).y) chest = joint;
    }
  }
  role_map[kHead] = head;
  if (chest < 0 || chest == role_map[kHips] || chest == head) return;
  role_map[kChest] = chest;
  if (head < 0) return;
  if (const std::vector<int> neck = chain_between(scene, chest, head); neck.size() > 2)
    role_map[kNeck] = neck[1];
}

/// What VRM 1.0 calls a role: "left_index_2" is "leftIndexIntermediate".
std::string vrm_name(Role role) {
  constexpr std::array kTrunk{"hips", "chest", "neck", "head"};
  constexpr std::array kParts{"Shoulder", "UpperArm", "LowerArm", "Hand",
                              "UpperLeg", "LowerLeg", "Foot",     "Toes"};
  constexpr std::array kDigits{"Thumb", "Index", "Middle", "Ring", "Little"};
  constexpr std::array kThumbBones{"Metacarpal", "Proximal", "Distal"};
  constexpr std::array kFingerBones{"Proximal", "Intermediate", "Distal"};
  if (role <= kHead) return kTrunk[role];
  const std::string side = role < role_of(1, 0) ? "left" : "right";
  const std::size_t part = (role - role_of(0, 0)) % kRolesASide;
  if (part < kFingers) return side + kParts[part];
  const std::size_t finger = (part - kFingers) / kKnuckles;
  return side + kDigits[finger] +
         (finger == 0 ? kThumbBones : kFingerBones)[(part - kFingers) % kKnuckles];
}

}  // namespace

int joint_in_table(const Scene& scene, std::string_view name) {
  if (!scene.avatar) return -1;
  const auto found = std::ranges::find(scene.avatar->humanoid, name, &HumanBone::name);
  return found == scene.avatar->humanoid.end() ? -1 : found->joint;
}

RoleMap map_by_table(const Scene& scene, std::span<const Mat4d> /*rest*/) {
  RoleMap role_map;
  const auto give = [&](Role role, std::string_view name) {
    const int joint = joint_in_table(scene, name);
    if (joint >= 0 && std::ranges::count(role_map.joints, joint) == 0) role_map[role] = joint;
  };
  for (Role role = 0; role < kRoleCount; ++role) give(role, vrm_name(role));
  // The chest is the last joint of the back, and only the spine is required.
  if (role_map[kChest] < 0) give(kChest, "spine");
  give(kChest, "upperChest");
  return role_map;
}

RoleMap map_by_name(const Scene& scene, std::span<const Mat4d> rest) {
  const Names names(scene);
  RoleMap role_map;
  for (const std::size_t side : kSides) {
    map_leg(scene, names, side, role_map);
    map_arm(scene, rest, names, side, role_map);
  }
  role_map[kHips] = find_hips(scene, rest, names, role_map);
  if (role_map[kHips] >= 0) map_trunk(scene, rest, names, role_map);
  return role_map;
}

}  // namespace tarsus::retargeting
