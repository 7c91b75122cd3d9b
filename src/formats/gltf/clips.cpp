#include "formats/gltf/read_steps.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <utility>

#include "accessor.hpp"
#include "tarsus/scene/curves.hpp"

namespace tarsus::gltf {
namespace {

constexpr std::size_t kMaxMorphTargets = 65535;

std::optional<Interpolation> interpolation_named(const std::string& name) {
  if (name == "LINEAR") return Interpolation::kLinear;
  if (name == "STEP") return Interpolation::kStep;
  if (name == "CUBICSPLINE") return Interpolation::kCubic;
  return std::nullopt;
}

std::size_t target_count(const tinygltf::Mesh& mesh) {
  std::size_t count = 0;
  for (const auto& primitive : mesh.primitives) count = std::max(count, primitive.targets.size());
  return count;
}

/// Reads one animation's channels into a clip.
class ClipReader {
 public:
  ClipReader(const Document& document, const Rig& rig, const tinygltf::Animation& animation)
      : document_(&document), rig_(&rig), animation_(&animation) {
    clip_.joints.resize(rig.joints.size());
  }

  /// Says whether the channel is one that Tarsus plays.
  Result<bool> add(const tinygltf::AnimationChannel& channel) {
    const std::string& path = channel.target_path;
    const bool known =
        path == "translation" || path == "rotation" || path == "scale" || path == "weights";
    if (channel.target_node < 0 || !known) return false;
    if (!targets_.emplace(channel.target_node, path).second) {
      return failure(ErrorCode::kBadInput, "an earlier channel animates the " + path + " of " +
                                               place("nodes", channel.target_node) + " too");
    }

    const std::size_t width = path == "rotation" ? 4 : 3;
    Result<Curve> curve = read_sampler(channel.sampler, path == "weights" ? 1 : width);
    if (!curve) return failure(curve.error());
    clip_.duration = std::max(clip_.duration, std::ranges::max(*curve->times));
    if (path == "weights") return add_tracks(channel.target_node, *curve).map([] { return true; });

    JointCurves& joint = clip_.joints[at(rig_->joint_of_node, channel.target_node)];
    std::optional<Curve>& vector = path == "scale" ? joint.scale : joint.translation;
    (path == "rotation" ? joint.rotation : vector) = std::move(*curve);
    return true;
  }

  SourceClip finish(std::string name) && {
    clip_.name = std::move(name);
    return std::move(clip_);
  }

 private:
  Result<Curve> read_sampler(int index, std::size_t width) {
    if (index >= std::ssize(animation_->samplers)) {
      return failure(ErrorCode::kBadInput, "the animation has no " + place("samplers", index));
    }
    const tinygltf::AnimationSampler& sampler = at(animation_->samplers, index);
    const std::optional<Interpolation> interpolation = interpolation_named(sampler.interpolation);
    if (!interpolation) {
      return failure(ErrorCode::kBadInput,
                     "glTF has no interpolation '" + sampler.interpolation + "'");
    }
    std::shared_ptr<const std::vector<double>>& times = times_[sampler.input];
    if (!times) {
      Result<std::vector<double>> input = read_accessor(document_->model, sampler.input, 1);
      if (!input) return failure(input.error());
      times = std::make_shared<const std::vector<double>>(std::move(*input));
    }
    Result<std::vector<double>> values = read_accessor(document_->model, sampler.output, width);
    if (!values) return failure(values.error());
    return Curve{*interpolation, times, std::move(*values)};
  }

  /// Splits a curve of all a node's morph weights into a track for each.
  Result<void> add_tracks(int node, const Curve& weights) {
    const std::size_t rows = weights.times->size() * detail::values_per_key(weights);
    const int mesh = at(document_->model.nodes, node).mesh;
    // Files that hold only clips have had their meshes removed.
    const std::size_t declared = mesh < 0 ? 0 : target_count(at(document_->model.meshes, mesh));
    const std::size_t targets = declared > 0 ? declared : weights.values.size() / rows;
    if (weights.values.size() != rows * targets || targets > kMaxMorphTargets) {
      return failure(ErrorCode::kBadInput, std::to_string(weights.values.size()) +
                                               " weights do not fit " +
                                               std::to_string(weights.times->size()) +
                                               " keys of the node's morph targets");
    }
    for (std::size_t target = 0; target < targets; ++target) {
      Curve curve{weights.interpolation, weights.times, std::vector<double>(rows)};
      for (std::size_t row = 0; row < rows; ++row) {
        curve.values[row] = weights.values[(row * targets) + target];
      }
      clip_.tracks.push_back({morph_name(*document_, node, target), std::move(curve)});
    }
    return {};
  }

  const Document* document_;
  const Rig* rig_;
  const tinygltf::Animation* animation_;
  SourceClip clip_;
  std::map<int, std::shared_ptr<const std::vector<double>>> times_;
  std::set<std::pair<int, std::string>> targets_;
};

/// Puts the keys back on the frames that 32-bit times have moved them off. Does nothing if any lies
/// elsewhere, as after an edit by another program.
void restore_frames(double interval, SourceClip& clip) {
  using Times = std::shared_ptr<const std::vector<double>>;
  std::map<Times, Times> restored;
  bool fits = interval > 2 * kKeyTolerance && interval < 1e6;
  const auto on_frame = [&](double time) { return std::round(time / interval) * interval; };
  detail::for_each_curve(clip, [&](const Curve& curve) {
    if (!fits || restored.contains(curve.times)) return;
    std::vector<double> times;
    for (const double time : *curve.times) {
      fits = fits && std::abs(on_frame(time) - time) <= 1e-9 + time * 2e-7 &&
             (times.empty() || on_frame(time) > times.back());
      times.push_back(on_frame(time));
    }
    restored[curve.times] = std::make_shared<const std::vector<double>>(std::move(times));
  });
  if (!fits) return;
  detail::for_each_curve(clip, [&](Curve& curve) { curve.times = restored[curve.times]; });
  clip.duration = on_frame(clip.duration);
  clip.frame_interval = interval;
}

void apply_extras(const AnimationExtras& extras, SourceClip& clip) {
  if (extras.frame_interval) restore_frames(*extras.frame_interval, clip);
  for (const auto& [time, name] : extras.events) {
    clip.events.push_back({std::max(std::min(time, clip.duration), 0.0), name});
  }
}

}  // namespace

Result<std::vector<SourceClip>> read_clips(const Document& document, const Rig& rig,
                                           std::vector<std::string>& notes) {
  std::vector<SourceClip> clips;
  for (const tinygltf::Animation& animation : document.model.animations) {
    const std::string where = place("animations", clips.size());
    ClipReader reader(document, rig, animation);
    std::size_t skipped = 0;
    for (std::size_t i = 0; i < animation.channels.size(); ++i) {
      const Result<bool> added = reader.add(animation.channels[i]);
      if (!added) return failure(added.error().at(where + place(".channels", i)));
      if (!*added) ++skipped;
    }
    if (skipped > 0) {
      notes.push_back(where + ": left out " + std::to_string(skipped) + " of " +
                      std::to_string(animation.channels.size()) +
                      " channels, which target neither a node's transform nor its morph weights");
    }
    const std::string& name = animation.name;
    clips.push_back(
        std::move(reader).finish(name.empty() ? "clip_" + std::to_string(clips.size()) : name));
    apply_extras(document.pass_through.animations[clips.size() - 1], clips.back());
  }
  return clips;
}

}  // namespace tarsus::gltf
