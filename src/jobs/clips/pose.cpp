#include "tarsus/anim/pose.hpp"
#include <algorithm>
#include <cstddef>
#include <utility>
#include <variant>
#include "tarsus/anim/model_space.hpp"
#include "tarsus/anim/sample.hpp"
#include "tarsus/bake/compress.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/jobs/inspect.hpp"
#include "tarsus/scene/evaluate.hpp"
#include "tarsus/scene/frames.hpp"

namespace tarsus {
namespace {

std::string name_of(const SourceClip& clip) { return clip.name; }
std::string name_of(const Clip& clip) { return std::string(clip.name()); }

/// Null if there is no clip and none was asked for.
template <class ClipType>
Result<const ClipType*> choose(std::span<const ClipType> clips,
                               const std::optional<std::string>& name) {
  std::vector<std::string> names;
  for (const ClipType& clip : clips) {
    if (!name || name_of(clip) == *name) return &clip;
    names.push_back(name_of(clip));
  }
  if (!name) return nullptr;
  return failure(ErrorCode::kBadInput, "no clip is named '" + *name + "'; the file has " +
                                           (names.empty() ? "none" : detail::listing(names)));
}

template <class Joints>
Poser poser_for(const Joints& joints) {
  Poser poser{.frame_times = {0.0}};
  for (const auto& joint : joints) poser.joints.push_back(joint.name);
  return poser;
}

Result<Poser> pose_source(const Scene& scene, const SourceClip* clip, std::optional<double> rate) {
  Poser poser = poser_for(scene.joints);
  if (clip == nullptr) {
    poser.evaluate = [rest = rest_matrices(scene)](double, auto matrices, auto) {
      std::ranges::copy(rest, matrices.begin());
    };
    return poser;
  }

  Result<Frames> frames = frames_of(*clip, rate);
  if (!frames) return failure(frames.error());
  poser.clip = clip->name;
  poser.frame_times = std::move(frames->times);
  for (const SourceTrack& track : clip->tracks) poser.tracks.push_back(track.name);
  poser.evaluate = [&scene, clip, locals = std::vector<Transformd>(scene.joints.size())](
                       double time, std::span<Mat4d> matrices, std::span<double> values) mutable {
    evaluate(scene, *clip, time, locals);
    to_model_space(scene, locals, matrices);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = evaluate(clip->tracks[i], time);
  };
  return poser;
}

Poser pose_archive(const Skeleton& skeleton, const Clip* clip) {
  Poser poser = poser_for(skeleton.joints());
  if (clip != nullptr) {
    poser.clip = clip->name();
    poser.frame_times.resize(clip->frame_count());
    for (std::size_t i = 0; i < clip->frame_count(); ++i)
      poser.frame_times[i] = clip->frame_time(i);
    for (std::size_t i = 0; i < clip->track_count(); ++i)
      poser.tracks.emplace_back(clip->track_name(i));
  }
  poser.evaluate = [skeleton, clip, pose = Pose(skeleton), scratch = Pose(skeleton),
                    model = std::vector<Mat4>(skeleton.joint_count()),
                    tracks = std::vector<float>(poser.tracks.size())](
                       double time, std::span<Mat4d> matrices, std::span<double> values) mutable {
    if (clip != nullptr) {
      sample_on_rest(*clip, time, scratch, pose);
      sample_tracks(*clip, time, tracks);
    }
    to_model_space(skeleton, pose, model);
    std::ranges::transform(model, matrices.begin(), [](const Mat4& m) { return cast<double>(m); });
    std::ranges::copy(tracks, values.begin());
  };
  return poser;
}

}  // namespace

Result<Poser> make_poser(const Asset& asset, const std::optional<std::string>& clip,
                         std::optional<double> rate) {
  const auto in_file = [&](const Error& error) { return error.at(asset.path); };
  if (const auto* archive = std::get_if<Archive>(&asset.content)) {
    return choose(archive->clips(), clip)
        .map([&](const Clip* chosen) { return pose_archive(archive->skeleton(), chosen); })
        .map_error(in_file);
  }
  const auto& scene = std::get<Scene>(asset.content);
  return choose(std::span(scene.clips), clip)
      .and_then([&](const SourceClip* chosen) { return pose_source(scene, chosen, rate); })
      .map_error(in_file);
}

Result<Archive> meshes_of(const Asset& asset) {
  if (const auto* archive = std::get_if<Archive>(&asset.content)) return *archive;
  const auto& scene = std::get<Scene>(asset.content);
  Result<Compressed> stored =
      compress({.joints = scene.joints, .skins = scene.skins, .meshes = scene.meshes});
  if (!stored) return failure(stored.error().at(asset.path));
  return Archive::from_bytes(std::move(stored->archive));
}

std::vector<Vec3> posed_vertices(const Mesh& mesh, std::span<const Mat4d> matrices,
                                 std::span<const std::string> track_names,
                                 std::span<const double> track_values) {
  std::vector<float> weights;
  for (const MorphTarget& target : mesh.targets) {
    const std::size_t track = std::ranges::find(track_names, target.name) - track_names.begin();
    weights.push_back(track < track_names.size() ? static_cast<float>(track_values[track])
                                                 : target.rest_weight);
  }
  std::vector<Mat4> model(matrices.size());
  std::ranges::transform(matrices, model.begin(), [](const Mat4d& m) { return cast<float>(m); });
  std::vector<Mat4> palette(mesh.skin->joints.size());
  to_skinning_matrices(*mesh.skin, model, palette);

  std::vector<Vec3> positions(mesh.positions.size());
  const VertexBuffers buffers{.positions = positions};
  morph(mesh, weights, buffers);
  std::vector<DualQuat> scratch(palette.size());
  skin(mesh, buffers, palette, scratch, buffers);
  return positions;
}

}  // namespace tarsus
