#include <algorithm>
#include <utility>

#include "accessor.hpp"
#include "formats/gltf/read_steps.hpp"
#include "tarsus/scene/decompress.hpp"
#include "tarsus/text/json.hpp"

// Reads TARSUS_motion, the extension that holds a packed file's clips. docs/format.md has its
// terms.

namespace tarsus::gltf {
namespace {

/// The archive's skeleton, and for each of its joints the rig's.
struct PackedRig {
  std::vector<Joint> joints;
  std::vector<int> in_rig;
};

Result<PackedRig> read_packed_rig(const Value& nodes, const Rig& rig) {
  PackedRig packed;
  std::vector<int> from_rig(rig.joints.size(), -1);
  for (const Value& node : nodes.children) {
    const int joint = packed.in_rig.emplace_back(rig.nodes[count_of(node)].joint);
    if (std::exchange(from_rig[joint], static_cast<int>(packed.in_rig.size() - 1)) >= 0)
      return failure(ErrorCode::kBadInput, place("nodes", count_of(node)) + " is there twice");
  }
  for (const int joint : packed.in_rig) {
    const SourceJoint& own = rig.joints[joint];
    if (own.parent >= 0 && from_rig[own.parent] < 0)
      return failure(ErrorCode::kBadInput, "'" + own.name + "' is there without its parent");
    packed.joints.push_back(
        {own.name, own.parent < 0 ? -1 : from_rig[own.parent], cast<float>(own.rest)});
  }
  return packed;
}

void move_onto_rig(std::span<const int> in_rig, const Rig& rig, SourceClip& clip) {
  std::vector<JointCurves> joints(rig.joints.size());
  for (std::size_t i = 0; i < in_rig.size(); ++i) joints[in_rig[i]] = std::move(clip.joints[i]);
  clip.joints = std::move(joints);
  for (Contact& contact : clip.contacts) contact.joint = in_rig[contact.joint];
  if (clip.additive_base.empty()) return;
  clip.additive_base.clear();
  for (const SourceJoint& joint : rig.joints) clip.additive_base.push_back(joint.rest);
}

/// The archive's clips, each with what stands beside it, and then the animations that none claims.
Result<std::vector<SourceClip>> join_clips(std::vector<SourceClip> clips, const Value& details,
                                           std::vector<SourceClip> animations) {
  if (!details.is_null() && details.children.size() != clips.size()) {
    return failure(ErrorCode::kBadInput, "it describes " + std::to_string(details.children.size()) +
                                             " clips, but its archive has " +
                                             std::to_string(clips.size()));
  }
  std::vector<bool> is_claimed(animations.size());
  for (std::size_t i = 0; i < details.children.size(); ++i) {
    const Value& detail = details.children[i];
    SourceClip& clip = clips[i];
    if (const int index = index_of(detail["animation"]); index >= 0) {
      if (is_claimed[index])
        return failure(ErrorCode::kBadInput, "two clips have " + place("animations", index));
      is_claimed[index] = true;
      clip.pass_through = std::move(animations[index].pass_through);
      clip.duration = std::max(clip.duration, animations[index].duration);
    }
    if (!detail["name"].is_null()) clip.pass_through.name = detail["name"].text;
    if (!detail["extras"].is_null()) clip.pass_through.extras = json_text(detail["extras"]);
  }
  for (std::size_t i = 0; i < animations.size(); ++i) {
    if (!is_claimed[i]) clips.push_back(std::move(animations[i]));
  }
  return clips;
}

Result<Archive> open_packed(Bytes bytes, const PackedRig& rig) {
  return Skeleton::create(rig.joints).and_then([&](const Skeleton& skeleton) {
    return Archive::from_bytes({bytes.begin(), bytes.end()}, skeleton);
  });
}

}  // namespace

Result<void> read_motion(const Document& document, const Rig& rig, Source& source) {
  const Value& motion = document["extensions"][kMotion];
  const Result<PackedRig> packed = read_packed_rig(motion["joints"], rig);
  if (!packed) return failure(packed.error().at("joints"));
  const Result<Bytes> bytes = view_bytes(document, index_of(motion["bufferView"]));
  if (!bytes) return failure(bytes.error());
  const Result<Archive> archive = open_packed(*bytes, *packed);
  if (!archive) return failure(archive.error());
  if (auto fits = detail::check_decompressed_size(*archive, rig.joints.size()); !fits) return fits;

  Scene& scene = source.scene;
  std::vector<SourceClip> clips = detail::decompress_clips(*archive);
  for (SourceClip& clip : clips) move_onto_rig(packed->in_rig, rig, clip);
  auto joined = join_clips(std::move(clips), motion["clips"], std::move(scene.clips));
  if (!joined) return failure(joined.error());
  scene.clips = std::move(*joined);
  scene.graph = archive->graph();
  if (const auto& [springs, colliders, groups] = archive->springs();
      !springs.empty() && !scene.avatar) {
    scene.avatar = {.springs = springs, .colliders = colliders, .collider_groups = groups};
    detail::for_each_joint(*scene.avatar, [&](int& joint) { joint = packed->in_rig[joint]; });
  }
  const bool is_all = packed->in_rig.size() == rig.joints.size() &&
                      std::ranges::is_sorted(packed->in_rig) &&
                      scene.clips.size() == archive->clips().size();
  if (is_all && source.unit == 1) source.archive.assign(bytes->begin(), bytes->end());
  return {};
}

}  // namespace tarsus::gltf
