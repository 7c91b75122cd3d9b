#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "accessor.hpp"
#include "formats/gltf/read_steps.hpp"
#include "tarsus/scene/curves.hpp"
#include "tarsus/text/json.hpp"

namespace tarsus::gltf {
namespace {

using detail::KeyTimes;

constexpr std::size_t kMaxMorphTargets = 65535;
/// Seconds between the two keys that a repeated time becomes.
constexpr double kStepWidth = 1e-6;

std::optional<Interpolation> interpolation_of(const Value& name) {
  if (name.is_null() || name.text == "LINEAR") return Interpolation::kLinear;
  if (name.text == "STEP") return Interpolation::kStep;
  if (name.text == "CUBICSPLINE") return Interpolation::kCubic;
  return std::nullopt;
}

/// Of keys at one time, the first ends the curve before it and the last starts the one after.
Curve with_steps(const Curve& curve) {
  const std::vector<double>& given = *curve.times;
  const std::size_t size = curve.values.size() / given.size();
  std::vector<double> times;
  std::vector<double> values;
  for (std::size_t key = 0; key < given.size(); ++key) {
    double time = given[key];
    if (key + 1 < given.size() && given[key + 1] == time) {
      time -= kStepWidth;
      if (given[key] == 0 || (!times.empty() && time <= times.back())) continue;
    }
    times.push_back(time);
    values.insert(values.end(), &curve.values[key * size], &curve.values[key * size] + size);
  }
  return {curve.interpolation, std::make_shared<const std::vector<double>>(std::move(times)),
          std::move(values)};
}

/// The same curve from 0 on.
Curve from_zero(const Curve& curve) {
  Curve cut = detail::keyed_at(curve, std::make_shared<const std::vector<double>>(1, 0.0));
  const std::vector<double>& given = *curve.times;
  const auto first = std::ranges::upper_bound(given, kKeyTolerance);
  cut.values.insert(cut.values.end(),
                    curve.values.begin() + (first - given.begin()) * std::ssize(cut.values),
                    curve.values.end());
  std::vector<double> times{0};
  times.insert(times.end(), first, given.end());
  cut.times = std::make_shared<const std::vector<double>>(std::move(times));
  return cut;
}

/// A curve for each number of the keys.
std::vector<Curve> split(const Curve& curve) {
  const std::size_t width = detail::width_of(curve);
  std::vector<Curve> parts(width, {curve.interpolation, curve.times});
  for (std::size_t i = 0; i < curve.values.size(); ++i)
    parts[i % width].values.push_back(curve.values[i]);
  return parts;
}

bool has_whole_keys(const Curve& curve) {
  return curve.values.size() % (curve.times->size() * detail::values_per_key(curve)) == 0;
}

/// Puts the keys back on the frames that 32-bit times have moved them off. Does nothing if any lies
/// elsewhere, as after an edit by another program.
void restore_frames(double interval, SourceClip& clip) {
  std::map<KeyTimes, KeyTimes> restored;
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

/// Reads one animation into a clip.
class ClipReader {
 public:
  ClipReader(const Document& document, const Rig& rig, int index)
      : document_(&document), rig_(&rig), animation_(&at(document["animations"], index)) {
    const std::string& name = (*animation_)["name"].text;
    clip_.name = name.empty() ? "clip_" + std::to_string(index) : name;
    if (name.empty()) clip_.pass_through.name = name;
    clip_.joints.resize(rig.joints.size());
    clip_.pass_through.animation = index;
  }

  Result<SourceClip> read(std::vector<std::string>& notes) && {
    const std::string where = place("animations", clip_.pass_through.animation);
    const std::vector<Value>& channels = (*animation_)["channels"].children;
    for (std::size_t i = 0; i < channels.size(); ++i) {
      if (const auto added = add(channels[i], i); !added)
        return failure(added.error().at(where + place(".channels", i)));
    }
    if (passed_ > 0) {
      notes.push_back(where + ": " + std::to_string(passed_) + " of " +
                      std::to_string(channels.size()) +
                      " channels move no node of the default scene; a glTF or packed output on "
                      "this file's own rig keeps them, and no other does");
    }
    if (repeats_) notes.push_back(where + ": some keys have the same time, and are read as a step");
    if (starts_early_)
      notes.push_back(where + ": some keys come before 0, and only shape the curve from there on");

    detail::for_each_curve(clip_, [&](Curve& curve) {
      mend_times(curve);
      clip_.duration = std::max(clip_.duration, std::ranges::max(*curve.times));
    });
    read_extras((*animation_)["extras"]);
    return std::move(clip_);
  }

 private:
  Result<void> add(const Value& channel, std::size_t index) {
    const Target target = target_of(*document_, channel);
    const std::string& path = target.path;
    const Node* const node = target.node < 0 ? nullptr : &rig_->nodes[target.node];
    if (node == nullptr || (path == "weights" ? !node->is_in_scene : node->joint < 0)) {
      pass_through(channel, index, path, node == nullptr ? "" : node->expression);
      return {};
    }
    if (!targets_.emplace(target.node, path, target.weight).second) {
      return failure(ErrorCode::kBadInput, "an earlier channel animates the " + path + " of " +
                                               place("nodes", target.node) + " too");
    }
    const std::size_t width = path == "rotation" ? 4 : 3;
    Result<Curve> curve = read_sampler(channel, path == "weights" ? 1 : width);
    if (!curve) return failure(curve.error());
    if (path == "weights") return add_tracks(target, *curve);

    JointCurves& joint = clip_.joints[node->joint];
    std::optional<Curve>& vector = path == "scale" ? joint.scale : joint.translation;
    (path == "rotation" ? joint.rotation : vector) = std::move(*curve);
    return {};
  }

  /// A fault in such a channel costs only that channel.
  void pass_through(const Value& channel, std::size_t index, const std::string& path,
                    const std::string& expression) {
    const bool is_expression = path == "translation" && !expression.empty();
    passed_ += is_expression ? 0 : 1;
    const Result<Curve> curve =
        read_sampler(channel, path == "rotation" ? std::optional(4) : std::nullopt);
    if (!curve || !has_whole_keys(*curve) || !std::ranges::is_sorted(*curve->times)) return;
    const bool turns = path == "rotation" && detail::width_of(*curve) == 4;
    const std::vector<Curve> parts = turns ? std::vector{*curve} : split(*curve);
    for (const Curve& part : parts)
      clip_.pass_through.channels.push_back({std::to_string(index), part});
    if (is_expression) clip_.tracks.push_back({expression, parts.front()});
  }

  Result<Curve> read_sampler(const Value& channel, std::optional<std::size_t> width) {
    const std::vector<Value>& samplers = (*animation_)["samplers"].children;
    const std::size_t index = count_of(channel["sampler"]);
    if (index >= samplers.size())
      return failure(ErrorCode::kBadInput, "the animation has no " + place("samplers", index));
    const Value& sampler = samplers[index];
    const std::optional<Interpolation> interpolation = interpolation_of(sampler["interpolation"]);
    if (!interpolation) {
      return failure(ErrorCode::kBadInput,
                     "glTF has no interpolation '" + sampler["interpolation"].text + "'");
    }
    KeyTimes& times = times_[index_of(sampler["input"])];
    if (!times) {
      Result<std::vector<double>> input = read_accessor(*document_, index_of(sampler["input"]), 1);
      if (!input) return failure(input.error());
      repeats_ = repeats_ || std::ranges::adjacent_find(*input) != input->end();
      starts_early_ = starts_early_ || input->front() < 0;
      times = std::make_shared<const std::vector<double>>(std::move(*input));
    }
    const int output = index_of(sampler["output"]);
    Result<std::vector<double>> values = read_accessor(
        *document_, output, width.value_or(width_of(at((*document_)["accessors"], output))));
    if (!values) return failure(values.error());
    return Curve{*interpolation, times, std::move(*values)};
  }

  Result<void> add_tracks(const Target& target, const Curve& weights) {
    // Files that hold only clips have had their meshes removed.
    const std::size_t declared = target_count(*document_, target.node);
    const std::size_t width = detail::width_of(weights);
    const std::size_t first = std::max(target.weight, 0);
    const bool fits = target.weight >= 0 ? width == 1 && (declared == 0 || first < declared)
                                         : declared == 0 || width == declared;
    if (!has_whole_keys(weights) || !fits || first + width > kMaxMorphTargets) {
      return failure(ErrorCode::kBadInput, std::to_string(weights.values.size()) +
                                               " weights do not fit " +
                                               std::to_string(weights.times->size()) +
                                               " keys of the node's morph targets");
    }
    std::vector<std::string> names =
        morph_names(*document_, rig_->nodes, target.node, first + width);
    std::vector<Curve> parts = split(weights);
    for (std::size_t i = 0; i < width; ++i)
      clip_.tracks.push_back({std::move(names[first + i]), std::move(parts[i])});
    return {};
  }

  /// glTF forbids repeated and negative times, but exporters write them. Other faults are left for
  /// validate() to name.
  void mend_times(Curve& curve) {
    const std::size_t width = detail::width_of(curve);
    if (!(repeats_ || starts_early_) || !has_whole_keys(curve) ||
        (width != 1 && width != 3 && width != 4) || !std::ranges::is_sorted(*curve.times))
      return;
    KeyTimes& shared = mended_[curve.times];
    curve = with_steps(curve);
    if (curve.times->front() < 0) curve = from_zero(curve);
    if (!shared) shared = curve.times;
    curve.times = shared;
  }

  void read_extras(const Value& extras) {
    const Value& own = extras["tarsus"];
    if (own["frameInterval"].is_number()) restore_frames(own["frameInterval"].number, clip_);
    for (const Value& event : own["events"].children) {
      if (const Value& time = event["time"]; time.is_number())
        clip_.events.push_back({std::clamp(time.number, 0.0, clip_.duration), event["name"].text});
    }
    if (!extras.is_null()) clip_.pass_through.extras = json_text(extras);
  }

  const Document* document_;
  const Rig* rig_;
  const Value* animation_;
  SourceClip clip_;
  std::map<int, KeyTimes> times_;
  std::map<KeyTimes, KeyTimes> mended_;
  std::set<std::tuple<int, std::string, int>> targets_;
  std::size_t passed_ = 0;
  bool repeats_ = false;
  bool starts_early_ = false;
};

}  // namespace

Result<std::vector<SourceClip>> read_clips(const Document& document, const Rig& rig,
                                           std::vector<std::string>& notes) {
  std::vector<SourceClip> clips;
  for (int index = 0; index < std::ssize(document["animations"].children); ++index) {
    Result<SourceClip> clip = ClipReader(document, rig, index).read(notes);
    if (!clip) return failure(clip.error());
    clips.push_back(std::move(*clip));
  }
  return clips;
}

}  // namespace tarsus::gltf
