#include "bake/retarget/roles.hpp"

#include <algorithm>

#include "tarsus/bake/retarget.hpp"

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

Role carrier_of(Role role) {
  if (role <= kHead) return role - 1;
  const std::size_t side = role >= role_of(1, 0) ? 1 : 0;
  const std::size_t part = role - role_of(side, 0);
  if (part == kShoulder) return kChest;
  if (part == kThigh) return kHips;
  const bool starts_finger = part >= kFingers && (part - kFingers) % kKnuckles == 0;
  return starts_finger ? role_of(side, kHand) : role - 1;
}

bool Cast::has_legs() const {
  return joints[kHips] >= 0 && std::ranges::all_of(kSides, [&](std::size_t side) {
           return at(side, kThigh) >= 0 && at(side, kShin) >= 0 && at(side, kFoot) >= 0;
         });
}

std::vector<int> lineage(const Scene& scene, int joint) {
  std::vector<int> joints;
  for (; joint >= 0; joint = scene.joints[joint].parent) joints.push_back(joint);
  return joints;
}

bool descends(const Scene& scene, int joint, int ancestor) {
  while (joint >= 0 && joint != ancestor) joint = scene.joints[joint].parent;
  return joint >= 0;
}

int common_ancestor(const Scene& scene, int a, int b) {
  const std::vector<int> above_a = lineage(scene, a);
  const std::vector<int> above_b = lineage(scene, b);
  const auto parting =
      std::mismatch(above_a.rbegin(), above_a.rend(), above_b.rbegin(), above_b.rend()).first;
  return parting == above_a.rbegin() ? -1 : *std::prev(parting);
}

std::vector<int> chain_between(const Scene& scene, int top, int bottom) {
  const std::vector<int> above = lineage(scene, bottom);
  const auto found = std::find(above.rbegin(), above.rend(), top);
  return found == above.rend() ? std::vector{top, bottom} : std::vector(found, above.rend());
}

}  // namespace retargeting
}  // namespace tarsus
