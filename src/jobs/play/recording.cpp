#include "jobs/play/recording.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "tarsus/bake/arrays.hpp"
#include "tarsus/bake/scene.hpp"

namespace tarsus::detail {

Result<RunRecording> RunRecording::create(const Graph& graph, std::uint64_t updates, double rate) {
  constexpr std::uint64_t kMostTransforms = 10'000'000;
  const std::uint64_t most =
      kMostTransforms / (graph.skeleton().joint_count() + graph.track_names().size() + 1);
  if (updates == 0)
    return failure(ErrorCode::kInvalidArgument, "a run of no updates has nothing for `output`");
  if (updates > most) {
    return failure(
        ErrorCode::kLimit,
        "`output` holds at most " + std::to_string(most) +
            " updates of this character; write the run in parts, with `save` and `restore`");
  }
  return RunRecording(graph, rate);
}

void RunRecording::add(Character& character) {
  const Transformd root = to_transform(character.root());
  const std::span<const Joint> joints = graph_.skeleton().joints();
  for (std::size_t joint = 0; joint < joints.size(); ++joint) {
    Transform local = character.pose().get(joint);
    if (joints[joint].parent < 0) local = cast<float>(root * cast<double>(local));
    // Other programs interpolate the numbers as they are.
    if (locals_.size() >= joints.size() &&
        dot(local.rotation, locals_[locals_.size() - joints.size()].rotation) < 0)
      local.rotation = -local.rotation;
    locals_.push_back(local);
  }
  tracks_.resize(tracks_.size() + graph_.track_names().size());
  character.evaluate_tracks(std::span(tracks_).last(graph_.track_names().size()));
}

Result<Scene> RunRecording::to_scene() const {
  Scene scene = decompress(graph_.archive());
  scene.graph.clear();
  Result<SourceClip> clip = clip_of_frames(scene, "run", rate_, locals_);
  if (!clip) return failure(clip.error());
  std::vector<double> times(locals_.size() / scene.joints.size());
  for (std::size_t i = 0; i < times.size(); ++i) times[i] = static_cast<double>(i + 1) / rate_;
  clip->duration = times.back();
  const auto shared = std::make_shared<const std::vector<double>>(times);
  for (JointCurves& joint : clip->joints)
    joint.translation->times = joint.rotation->times = joint.scale->times = shared;

  const std::span<const std::string> names = graph_.track_names();
  std::vector<float> values(times.size());
  for (std::size_t track = 0; track < names.size(); ++track) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = tracks_[i * names.size() + track];
    clip->tracks.push_back({names[track], curve_of(times, values)});
  }
  scene.clips.clear();
  scene.clips.push_back(std::move(*clip));
  return scene;
}

}  // namespace tarsus::detail
