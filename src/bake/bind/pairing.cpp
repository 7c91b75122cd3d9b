#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <span>
#include <string_view>

#include "bake/bind/steps.hpp"
#include "tarsus/core/names.hpp"
#include "tarsus/scene/hierarchy.hpp"

namespace tarsus::binding {
namespace {

using NameOf = std::string_view (*)(const SourceJoint&);
using JointsByName = std::map<std::string_view, std::vector<int>>;

std::string_view full_name(const SourceJoint& joint) { return joint.name; }

std::string_view bare_name(const SourceJoint& joint) {
  return detail::without_namespace(joint.name);
}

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

/// Of "space:node.deformer.channel", the node and the channel.
std::pair<std::string_view, std::string_view> ends_of(std::string_view name) {
  return {detail::without_namespace(name.substr(0, name.find('.'))),
          name.substr(name.rfind('.') + 1)};
}

}  // namespace

void pair_tracks(const Scene& rig, Scene& source) {
  std::map<std::pair<std::string_view, std::string_view>, std::set<std::string_view>> targets;
  for (const SourceMesh& mesh : rig.meshes) {
    for (const SourceMorphTarget& target : mesh.targets)
      targets[ends_of(target.name)].insert(target.name);
  }
  for (SourceClip& clip : source.clips) {
    std::set<std::string> taken;
    for (const SourceTrack& track : clip.tracks) taken.insert(track.name);
    for (SourceTrack& track : clip.tracks) {
      const auto found = targets.find(ends_of(track.name));
      if (found == targets.end() || found->second.size() != 1) continue;
      if (const auto [name, is_free] = taken.emplace(*found->second.begin()); is_free)
        track.name = *name;
    }
  }
}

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

Result<void> check_overlap(const Scene& source, const Pairing& pairing) {
  // A joint's motion is kept if it or one below it is paired.
  std::vector<bool> is_kept(source.joints.size());
  for (int paired = 0; paired < std::ssize(is_kept); ++paired) {
    if (pairing.in_rig[paired] == kUnpaired) continue;
    for (int joint = paired; joint >= 0 && !is_kept[joint]; joint = source.joints[joint].parent)
      is_kept[joint] = true;
  }
  std::size_t moving = 0;
  std::size_t kept = 0;
  for (std::size_t joint = 0; joint < is_kept.size(); ++joint) {
    const auto moves = [&](const SourceClip& clip) {
      return !detail::is_still(clip.joints[joint]);
    };
    if (std::ranges::none_of(source.clips, moves)) continue;
    ++moving;
    kept += is_kept[joint] ? 1 : 0;
  }
  const std::size_t of_rig = pairing.in_source.size();
  const std::size_t paired = of_rig - std::ranges::count(pairing.in_source, kUnpaired);
  const bool has_tracks = std::ranges::any_of(
      source.clips, [](const SourceClip& clip) { return !clip.tracks.empty(); });
  if (paired == 0 && (moving > 0 || !has_tracks))
    return failure(ErrorCode::kBadInput, "no joint has the name of one of the rig's");
  if (2 * kept >= moving || 2 * paired >= of_rig) return {};
  return failure(ErrorCode::kBadInput, "the rig has only " + std::to_string(kept) + " of the " +
                                           std::to_string(moving) + " joints that move");
}

}  // namespace tarsus::binding
