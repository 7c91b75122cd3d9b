#include "formats/gltf/write/steps.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <memory>
#include <set>

#include "tarsus/core/messages.hpp"
#include "tarsus/scene/curves.hpp"
#include "tarsus/scene/evaluate.hpp"

namespace tarsus::gltf::out {
namespace {

using Times = std::shared_ptr<const std::vector<double>>;

struct Channel {
  int node = 0;
  std::string_view path;
  const Curve* curve = nullptr;
};

/// A glTF animation lasts as long as its keys, so one curve holds its last value to the clip's end.
Curve held_until(Curve curve, double time) {
  std::vector<double> times = *curve.times;
  const std::size_t key_size = curve.values.size() / times.size();
  const std::size_t width = key_size / detail::values_per_key(curve);
  const std::span<const double> last = detail::key_value(curve, times.size() - 1, width);
  std::vector<double> key(key_size);
  std::ranges::copy(last, &key[(key_size - width) / 2]);
  if (curve.interpolation == Interpolation::kCubic) {
    std::ranges::fill(std::span(curve.values).last(width), 0);
  }
  curve.values.insert(curve.values.end(), key.begin(), key.end());
  times.push_back(time);
  curve.times = std::make_shared<const std::vector<double>>(std::move(times));
  return curve;
}

/// One curve of all a node's weights. `curves` has null where no track drives a target.
Curve interleaved(std::span<const Curve* const> curves,
                  std::span<const SourceMorphTarget> targets) {
  const Curve& first = **std::ranges::find_if(curves, [](const Curve* c) { return c != nullptr; });
  bool are_alike = true;
  std::set<double> times;
  for (const Curve* curve : curves) {
    if (curve == nullptr) continue;
    are_alike =
        are_alike && curve->interpolation == first.interpolation && *curve->times == *first.times;
    times.insert(curve->times->begin(), curve->times->end());
  }
  Curve all{are_alike ? first.interpolation : Interpolation::kLinear,
            std::make_shared<const std::vector<double>>(times.begin(), times.end())};
  const std::size_t per_key = detail::values_per_key(all);
  for (std::size_t row = 0; row < times.size() * per_key; ++row) {
    for (std::size_t i = 0; i < curves.size(); ++i) {
      if (curves[i] == nullptr) {
        all.values.push_back(row % per_key == per_key / 2 ? targets[i].rest_weight : 0);
      } else {
        all.values.push_back(are_alike ? curves[i]->values[row]
                                       : evaluate_scalar(*curves[i], (*all.times)[row]));
      }
    }
  }
  return all;
}

/// Keys also take the sign of the key before, for players that do not slerp the short way.
void make_unit(Curve& rotation) {
  Quatd before;
  for (std::size_t key = 0; key < rotation.times->size(); ++key) {
    double* const v = &rotation.values[4 * key];
    Quatd q = normalized(Quatd{v[0], v[1], v[2], v[3]});
    if (key > 0 && dot(q, before) < 0) q = q * -1.0;
    std::ranges::copy(std::array{q.x, q.y, q.z, q.w}, v);
    before = q;
  }
}

class AnimationWriter {
 public:
  explicit AnimationWriter(Buffer& buffer) : buffer_(&buffer) {}

  void add_channel(int node, std::string_view path, Curve curve) {
    if (curve.interpolation == Interpolation::kCubic && curve.times->size() == 1) {
      // A spline needs two keys.
      const std::span<const double> value = detail::key_value(curve, 0, curve.values.size() / 3);
      curve = {Interpolation::kLinear, curve.times, {value.begin(), value.end()}};
    }
    if (path == "rotation" && curve.interpolation == Interpolation::kCubic) {
      curve = with_unit_keys(curve);
    } else if (path == "rotation") {
      make_unit(curve);
    }
    const std::vector<float> values(curve.values.begin(), curve.values.end());
    const std::size_t width = path == "rotation" ? 4 : 3;
    constexpr std::array kNames = {"STEP", "LINEAR", "CUBICSPLINE"};

    Object sampler;
    sampler.index("input", input_for(curve.times));
    sampler.index("output", buffer_->add_floats(values, path == "weights" ? 1 : width));
    sampler.text("interpolation", kNames[static_cast<std::size_t>(curve.interpolation)]);
    Object channel;
    channel.index("sampler", add(samplers_, sampler));
    add(channels_, channel.json("target", Object().index("node", node).text("path", path).close()));
  }

  [[nodiscard]] Object finish(const SourceClip& clip) const {
    std::vector<Value> events;
    for (const Event& event : clip.events) {
      add(events, Object().json("time", event.time).text("name", event.name));
    }
    Object own;
    if (clip.frame_interval) own.json("frameInterval", *clip.frame_interval);
    own.json("events", Value::array(events));
    Object animation;
    animation.text("name", clip.name).json("channels", Value::array(channels_));
    animation.json("samplers", Value::array(samplers_));
    return animation.json("extras", Object().json("tarsus", own.close()).close());
  }

 private:
  int input_for(const Times& times) {
    const auto [entry, is_new] = inputs_.emplace(times, 0);
    if (!is_new) return entry->second;
    std::vector<float> rounded(times->begin(), times->end());
    for (std::size_t i = 1; i < rounded.size(); ++i) {
      rounded[i] =
          std::max(rounded[i], std::nextafter(rounded[i - 1], std::numeric_limits<float>::max()));
    }
    return entry->second = buffer_->add_floats(rounded, 1, Use::kTimes);
  }

  Buffer* buffer_;
  std::map<Times, int> inputs_;
  std::vector<Value> channels_;
  std::vector<Value> samplers_;
};

std::vector<Channel> joint_channels(const SourceClip& clip) {
  std::vector<Channel> channels;
  for (int joint = 0; joint < std::ssize(clip.joints); ++joint) {
    const auto& [translation, rotation, scale] = clip.joints[joint];
    if (translation) channels.push_back({joint, "translation", &*translation});
    if (rotation) channels.push_back({joint, "rotation", &*rotation});
    if (scale) channels.push_back({joint, "scale", &*scale});
  }
  return channels;
}

/// The weights of each node that the clip drives. Adds the tracks that drive none to `idle`.
std::map<int, Curve> weight_curves(const SourceClip& clip, std::span<const MorphedNode> morphed,
                                   std::set<std::string>& idle) {
  std::map<std::string_view, const Curve*> tracks;
  for (const SourceTrack& track : clip.tracks) tracks.emplace(track.name, &track.curve);
  std::map<std::string_view, const Curve*> unused = tracks;
  std::map<int, Curve> weights;
  for (const auto& [node, targets] : morphed) {
    std::vector<const Curve*> curves;
    for (const SourceMorphTarget& target : targets) {
      const auto track = tracks.find(target.name);
      curves.push_back(track == tracks.end() ? nullptr : track->second);
      unused.erase(target.name);
    }
    if (std::ranges::count(curves, nullptr) < std::ssize(curves)) {
      weights.emplace(node, interleaved(curves, targets));
    }
  }
  for (const auto& [name, curve] : unused) idle.emplace(name);
  return weights;
}

}  // namespace

void write_animations(const Scene& scene, std::span<const MorphedNode> morphed, Buffer& buffer,
                      Object& file, std::vector<std::string>& notes) {
  std::vector<Value> animations;
  std::set<std::string> idle_tracks;
  for (const SourceClip& clip : scene.clips) {
    std::vector<Channel> channels = joint_channels(clip);
    const std::map<int, Curve> weights = weight_curves(clip, morphed, idle_tracks);
    for (const auto& [node, curve] : weights) channels.push_back({node, "weights", &curve});
    Curve at_rest{.times = std::make_shared<const std::vector<double>>(1, 0.0)};
    if (channels.empty()) {
      if (scene.joints.empty()) continue;
      const Vec3d t = scene.joints.front().rest.translation;
      at_rest.values = {t.x, t.y, t.z};
      channels.push_back({0, "translation", &at_rest});
    }

    const Channel& longest = *std::ranges::max_element(
        channels, {}, [](const Channel& channel) { return channel.curve->times->back(); });
    AnimationWriter writer(buffer);
    for (const Channel& channel : channels) {
      const Curve& curve = *channel.curve;
      const bool holds =
          &channel == &longest && curve.times->back() < clip.duration - kKeyTolerance;
      writer.add_channel(channel.node, channel.path,
                         holds ? held_until(curve, clip.duration) : curve);
    }
    add(animations, writer.finish(clip));
  }
  file.json("animations", Value::array(animations));
  if (idle_tracks.empty()) return;
  notes.push_back("glTF has no place for tracks that drive no morph target: " +
                  detail::listing(std::vector(idle_tracks.begin(), idle_tracks.end())));
}

}  // namespace tarsus::gltf::out
