#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <map>
#include <memory>
#include <set>

#include "formats/gltf/accessor.hpp"
#include "formats/gltf/write/steps.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/scene/curves.hpp"
#include "tarsus/text/json.hpp"

namespace tarsus::gltf::out {
namespace {

using detail::KeyTimes;

struct Channel {
  /// -1 and empty for one that animates no node.
  int node = -1;
  std::string path;
  Curve curve;
  /// The channel that it was in the original, or null; and whether it only passes through.
  const Value* was = nullptr;
  bool passes_through = false;
};

Curve constant(std::vector<double> value) {
  return {.times = std::make_shared<const std::vector<double>>(1, 0.0), .values = std::move(value)};
}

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
  AnimationWriter(const Scene& scene, const SourceClip& clip, const DrivenNodes& driven,
                  Document& document)
      : scene_(&scene), clip_(&clip), driven_(&driven), document_(&document), buffer_(document) {
    const int index = clip.pass_through.animation;
    if (index >= 0 && index < std::ssize(driven.animations.children))
      was_ = at(driven.animations, index);
  }

  /// Null if there is nothing to animate. Adds the tracks that drive nothing to `idle`.
  Value write(std::set<std::string>& idle) && {
    std::vector<Channel> channels = joint_channels();
    add_weights(channels, idle);
    find_originals(channels);
    add_pass_through(channels);
    if (channels.empty()) {
      if (scene_->joints.empty()) return {};
      const Vec3d t = scene_->joints.front().rest.translation;
      channels.push_back({driven_->of_joints.front(), "translation", constant({t.x, t.y, t.z})});
    }
    Curve& longest = std::ranges::max_element(channels, {}, [](const Channel& channel) {
                       return channel.curve.times->back();
                     })->curve;
    if (longest.times->back() < clip_->duration - kKeyTolerance)
      longest = held_until(longest, clip_->duration);
    for (Channel& channel : channels) write_channel(std::move(channel));

    Object animation(was_);
    // One that had no name keeps none.
    if (clip_->name != "clip_" + std::to_string(document_->json["animations"].children.size()))
      animation.text("name", clip_->name);
    animation.json("channels", Value::array(channels_)).json("samplers", Value::array(samplers_));
    return animation.json("extras", extras()).close();
  }

 private:
  [[nodiscard]] std::vector<Channel> joint_channels() const {
    std::vector<Channel> channels;
    for (std::size_t joint = 0; joint < clip_->joints.size(); ++joint) {
      const auto& [translation, rotation, scale] = clip_->joints[joint];
      const int node = driven_->of_joints[joint];
      if (translation) channels.push_back({node, "translation", *translation});
      if (rotation) channels.push_back({node, "rotation", *rotation});
      if (scale) channels.push_back({node, "scale", *scale});
    }
    return channels;
  }

  void add_weights(std::vector<Channel>& channels, std::set<std::string>& idle) const {
    std::map<std::string_view, const Curve*> tracks;
    for (const SourceTrack& track : clip_->tracks) tracks.emplace(track.name, &track.curve);
    std::map<std::string_view, const Curve*> unused = tracks;
    for (const auto& [node, targets] : driven_->morphed) {
      std::vector<Curve> curves;
      bool is_driven = false;
      for (const SourceMorphTarget& target : targets) {
        const auto track = tracks.find(target.name);
        is_driven = is_driven || track != tracks.end();
        curves.push_back(track == tracks.end() ? constant({target.rest_weight}) : *track->second);
        unused.erase(target.name);
      }
      if (is_driven) channels.push_back({node, "weights", interleaved(curves)});
    }
    for (int node = 0; driven_->rig != nullptr && node < std::ssize(driven_->rig->nodes); ++node) {
      const std::string& expression = driven_->rig->nodes[node].expression;
      const auto track = unused.find(expression);
      if (expression.empty() || track == unused.end()) continue;
      // A VRMA has an expression's weight in a node's x. Those of its own clips pass through.
      if (was_.is_null())
        channels.push_back({node, "translation",
                            interleaved(std::array{*track->second, constant({0}), constant({0})})});
      unused.erase(track);
    }
    for (const auto& [name, curve] : unused) idle.emplace(name);
  }

  void find_originals(std::span<Channel> channels) const {
    std::map<std::pair<int, std::string>, const Value*> originals;
    for (const Value& channel : was_["channels"].children) {
      const Target target = target_of(*document_, channel);
      originals[{target.node, target.path}] = &channel;
    }
    for (Channel& channel : channels) channel.was = originals[{channel.node, channel.path}];
  }

  void add_pass_through(std::vector<Channel>& channels) const {
    std::map<std::size_t, std::vector<Curve>> parts;
    for (const auto& [name, curve] : clip_->pass_through.channels) {
      std::size_t index = was_["channels"].children.size();
      std::from_chars(name.data(), name.data() + name.size(), index);
      if (index < was_["channels"].children.size()) parts[index].push_back(curve);
    }
    const bool has_meshes = scene_->appearance != nullptr;
    for (const auto& [index, curves] : parts) {
      const Value& was = was_["channels"].children[index];
      const Target target = target_of(*document_, was);
      const bool moves_node = target.node >= 0 && target.path != "weights";
      if (!moves_node && !has_meshes) continue;
      Curve curve = curves.size() == 1 ? curves.front() : interleaved(curves);
      if (moves_node && detail::width_of(curve) != (target.path == "rotation" ? 4U : 3U)) continue;
      if (moves_node && driven_->rig->nodes[target.node].expression.empty())
        reorient(scene_->original, target.path, curve.values);
      channels.push_back({target.node, target.path, std::move(curve), &was, true});
    }
  }

  int write_values(const Channel& channel, const Value& old_sampler) {
    const std::vector<float> values(channel.curve.values.begin(), channel.curve.values.end());
    if (channel.path == "weights") return buffer_.add_floats(values, 1);
    if (channel.node >= 0) return buffer_.add_floats(values, channel.path == "rotation" ? 4 : 3);
    const Value& old = at((*document_)["accessors"], index_of(old_sampler["output"]));
    const bool is_switch =
        index_of(old["componentType"]) == kUnsignedByte && old["normalized"].integer == 0;
    return is_switch ? buffer_.add_switches(values) : buffer_.add_floats(values, width_of(old));
  }

  void write_channel(Channel channel) {
    Curve& curve = channel.curve;
    if (curve.interpolation == Interpolation::kCubic && curve.times->size() == 1) {
      // A spline needs two keys.
      const std::span<const double> value = detail::key_value(curve, 0, curve.values.size() / 3);
      curve = {Interpolation::kLinear, curve.times, {value.begin(), value.end()}};
    }
    if (channel.path == "rotation" && curve.interpolation == Interpolation::kCubic) {
      curve = with_unit_keys(curve);
    } else if (channel.path == "rotation") {
      make_unit(curve);
    }
    constexpr std::array kNames = {"STEP", "LINEAR", "CUBICSPLINE"};
    const Value was = channel.was == nullptr ? Value() : *channel.was;
    const int old_index = index_below(was["sampler"], was_["samplers"].children.size());
    const Value old_sampler = old_index < 0 ? Value() : at(was_["samplers"], old_index);

    Object sampler(old_sampler);
    sampler.index("input", input_for(curve.times))
        .index("output", write_values(channel, old_sampler));
    sampler.text("interpolation", kNames[static_cast<std::size_t>(curve.interpolation)]);
    Value target = Object(was["target"]).close();
    if (!channel.passes_through) {
      erase_extension(target, kPointer);
      set(target, "node", channel.node);
      set(target, "path", channel.path);
    }
    add(channels_, Object(was).index("sampler", add(samplers_, sampler)).json("target", target));
  }

  [[nodiscard]] Value extras() const {
    std::vector<Value> events;
    for (const Event& event : clip_->events)
      add(events, Object().json("time", event.time).text("name", event.name));
    const Value own = Object()
                          .json("frameInterval", clip_->frame_interval)
                          .json("events", Value::array(events))
                          .close();
    Value given = parse_json(clip_->pass_through.extras).value_or(Value());
    // The user's need not be an object.
    if (given.kind != Value::Kind::kTable && own.children.empty()) return given;
    return Object(given).json("tarsus", own).close();
  }

  int input_for(const KeyTimes& times) {
    const auto [entry, is_new] = inputs_.emplace(times, 0);
    if (!is_new) return entry->second;
    std::vector<float> rounded(times->begin(), times->end());
    for (std::size_t i = 1; i < rounded.size(); ++i) {
      rounded[i] =
          std::max(rounded[i], std::nextafter(rounded[i - 1], std::numeric_limits<float>::max()));
    }
    return entry->second = buffer_.add_floats(rounded, 1, Use::kTimes);
  }

  const Scene* scene_;
  const SourceClip* clip_;
  const DrivenNodes* driven_;
  const Document* document_;
  Buffer buffer_;
  /// The animation that the clip was read from, or null.
  Value was_;
  std::map<KeyTimes, int> inputs_;
  std::vector<Value> channels_;
  std::vector<Value> samplers_;
};

}  // namespace

void write_animations(const Scene& scene, const DrivenNodes& driven, Document& document,
                      std::vector<std::string>& notes) {
  erase(document.json, "animations");
  std::set<std::string> idle_tracks;
  for (const SourceClip& clip : scene.clips) {
    const Value animation = AnimationWriter(scene, clip, driven, document).write(idle_tracks);
    if (!animation.is_null()) document.append("animations", Object(animation));
  }
  if (idle_tracks.empty()) return;
  notes.push_back(std::string(kIdleTracks) +
                  detail::listing(std::vector(idle_tracks.begin(), idle_tracks.end())));
}

}  // namespace tarsus::gltf::out
