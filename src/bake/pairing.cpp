#include "pairing.hpp"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <map>
#include <span>
#include <string_view>

#include "tarsus/core/names.hpp"

namespace tarsus::detail {
namespace {

using NameOf = std::string_view (*)(const SourceJoint&);
using JointsByName = std::map<std::string_view, std::vector<int>>;

std::string_view full_name(const SourceJoint& joint) { return joint.name; }

std::string_view bare_name(const SourceJoint& joint) { return without_namespace(joint.name); }

JointsByName unpaired_by_name(const Scene& scene, std::span<const int> partners, NameOf name_of) {
  JointsByName joints;
  for (int joint = 0; joint < std::ssize(partners); ++joint) {
    if (partners[joint] == kUnpaired) joints[name_of(scene.joints[joint])].push_back(joint);
  }
  return joints;
}

/// The nearest ancestor that has a partner, or -1.
int paired_ancestor(const Scene& scene, std::span<const int> partners, int joint) {
  int ancestor = scene.joints[joint].parent;
  while (ancestor >= 0 && partners[ancestor] == kUnpaired) ancestor = scene.joints[ancestor].parent;
  return ancestor;
}

/// Whether two joints hang from the same paired joint, or both from none.
bool hang_alike(const Scene& rig, const Scene& source, const Pairing& pairing, int rig_joint,
                int source_joint) {
  const int above = paired_ancestor(source, pairing.in_rig, source_joint);
  return paired_ancestor(rig, pairing.in_source, rig_joint) ==
         (above < 0 ? -1 : pairing.in_rig[above]);
}

void pair(Pairing& pairing, int rig_joint, int source_joint) {
  pairing.in_rig[source_joint] = rig_joint;
  pairing.in_source[rig_joint] = source_joint;
}

void pair_unique_names(const Scene& rig, const Scene& source, NameOf name_of, Pairing& pairing) {
  const JointsByName in_rig = unpaired_by_name(rig, pairing.in_source, name_of);
  for (const auto& [name, joints] : unpaired_by_name(source, pairing.in_rig, name_of)) {
    const auto found = in_rig.find(name);
    if (joints.size() == 1 && found != in_rig.end() && found->second.size() == 1) {
      pair(pairing, found->second.front(), joints.front());
    }
  }
}

/// Tells joints of one name apart by what they hang from, working down from the roots.
void pair_repeated_names(const Scene& rig, const Scene& source, Pairing& pairing) {
  JointsByName in_rig = unpaired_by_name(rig, pairing.in_source, bare_name);
  for (const std::size_t index : parents_first(source)) {
    const int joint = static_cast<int>(index);
    if (pairing.in_rig[joint] != kUnpaired) continue;
    const SourceJoint& wanted = source.joints[joint];
    std::vector<int>& namesakes = in_rig[bare_name(wanted)];

    // A namesake that hangs directly from the right joint beats one further down the same branch.
    const auto hangs_directly = [&](int other) {
      const int parent = rig.joints[other].parent;
      return parent < 0 || wanted.parent < 0 ? parent == wanted.parent
                                             : parent == pairing.in_rig[wanted.parent];
    };
    std::vector<int> fitting;
    std::ranges::copy_if(namesakes, std::back_inserter(fitting), hangs_directly);
    if (fitting.empty()) {
      std::ranges::copy_if(namesakes, std::back_inserter(fitting), [&](int other) {
        return hang_alike(rig, source, pairing, other, joint);
      });
    }
    if (fitting.empty()) continue;

    if (fitting.size() > 1) pairing.paired_by_order.push_back(wanted.name);
    pair(pairing, fitting.front(), joint);
    std::erase(namesakes, fitting.front());
  }
}

std::string place_of(const Scene& scene, std::span<const int> partners, int joint) {
  const int ancestor = paired_ancestor(scene, partners, joint);
  return ancestor < 0 ? "no shared joint" : "'" + scene.joints[ancestor].name + "'";
}

}  // namespace

Result<Pairing> pair_joints(const Scene& rig, const Scene& source) {
  Pairing pairing{.in_rig = std::vector(source.joints.size(), kUnpaired),
                  .in_source = std::vector(rig.joints.size(), kUnpaired)};
  pair_unique_names(rig, source, full_name, pairing);
  pair_unique_names(rig, source, bare_name, pairing);
  pair_repeated_names(rig, source, pairing);

  for (int joint = 0; joint < std::ssize(source.joints); ++joint) {
    const int partner = pairing.in_rig[joint];
    if (partner == kUnpaired || hang_alike(rig, source, pairing, partner, joint)) continue;
    return failure(ErrorCode::kBadInput,
                   "the hierarchies conflict: '" + source.joints[joint].name + "' hangs from " +
                       place_of(source, pairing.in_rig, joint) + " here, but from " +
                       place_of(rig, pairing.in_source, partner) + " in the rig");
  }
  return pairing;
}

}  // namespace tarsus::detail
