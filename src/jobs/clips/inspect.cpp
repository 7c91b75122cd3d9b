#include "tarsus/jobs/inspect.hpp"

#include <utility>
#include <variant>

#include "tarsus/play/playback.hpp"
#include "tarsus/scene/frames.hpp"

namespace tarsus {
namespace {

std::size_t weights_of(const SourceMesh& mesh) { return mesh.influences; }
std::size_t weights_of(const Mesh& mesh) { return mesh.influences.per_vertex; }
Skinning skinning_of(const SourceMesh& mesh) { return mesh.skinning(); }
Skinning skinning_of(const Mesh& mesh) { return mesh.skinning; }

template <class Joints, class Skins, class Meshes>
Summary summarize_rig(const Joints& joints, const Skins& skins, const Meshes& meshes) {
  Summary summary;
  for (const auto& joint : joints) summary.joints.push_back({joint.name, joint.parent});
  for (const auto& skin : skins) summary.skins.push_back({skin.name, skin.joints.size()});
  for (const auto& mesh : meshes) {
    MeshSummary entry{std::string(mesh.name),
                      mesh.positions.size(),
                      mesh.indices.size() / 3,
                      weights_of(mesh),
                      {},
                      skinning_of(mesh)};
    for (const auto& target : mesh.targets) entry.targets.emplace_back(target.name);
    summary.meshes.push_back(std::move(entry));
  }
  return summary;
}

Result<Summary> summarize(const Scene& scene, std::optional<double> rate) {
  Summary summary = summarize_rig(scene.joints, scene.skins, scene.meshes);
  summary.avatar = scene.avatar;
  for (const SourceClip& clip : scene.clips) {
    const Result<Frames> frames = frames_of(clip, rate);
    if (!frames) return failure(frames.error());
    ClipSummary entry{clip.name, clip.duration, frames->times.size(), lead_in(clip)};
    for (const SourceTrack& track : clip.tracks) entry.tracks.push_back(track.name);
    summary.clips.push_back(std::move(entry));
  }
  return summary;
}

Summary summarize(const Archive& archive) {
  Summary summary = summarize_rig(archive.skeleton().joints(), archive.skins(), archive.meshes());
  if (const auto& [springs, colliders, groups] = archive.springs(); !springs.empty()) {
    summary.avatar = {.springs = springs, .colliders = colliders, .collider_groups = groups};
  }
  for (const Clip& clip : archive.clips()) {
    ClipSummary entry{.name = std::string(clip.name()),
                      .duration = clip.duration(),
                      .frames = clip.frame_count(),
                      .bytes = clip.size_bytes(),
                      .is_additive = clip.is_additive(),
                      .bounds = clip.bounds(),
                      .events = {clip.events().begin(), clip.events().end()},
                      .contacts = {clip.contacts().begin(), clip.contacts().end()},
                      .travel = Playback(clip, Wrap::kClamp).advance(clip.duration())};
    for (std::size_t i = 0; i < clip.track_count(); ++i)
      entry.tracks.emplace_back(clip.track_name(i));
    summary.clips.push_back(std::move(entry));
  }
  return summary;
}

}  // namespace

Result<Summary> inspect(const Asset& asset, std::optional<double> rate) {
  if (const auto* archive = std::get_if<Archive>(&asset.content)) return summarize(*archive);
  return summarize(std::get<Scene>(asset.content), rate).map_error([&](const Error& error) {
    return error.at(asset.path);
  });
}

}  // namespace tarsus
