#include "bake/retarget/tracks.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <memory>

#include "tarsus/scene/evaluate.hpp"

namespace tarsus::retargeting {
namespace {

/// "Face.blendShape1.Eye_Blink.L" is "eyeblinkl": without its mesh, its case and its spaces.
std::string shape_name(std::string_view name) {
  std::size_t dot = name.rfind('.');
  const auto is_suffix = [](std::string_view end) {
    return end.size() == 1 || end.find_first_not_of("0123456789") == std::string_view::npos;
  };
  // A name of one letter, as VRM 0.x's vowels have, comes straight after its mesh's.
  if (dot != std::string_view::npos && dot > 0 && is_suffix(name.substr(dot + 1)) &&
      name.rfind('.', dot - 1) != std::string_view::npos) {
    dot = name.rfind('.', dot - 1);
  }
  std::string bare;
  for (const char c : name.substr(dot + 1)) {
    if (std::string_view(" _.-").find(c) == std::string_view::npos)
      bare += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  }
  return bare;
}

std::set<std::string> morphs_of(const Scene& scene) {
  std::set<std::string> names;
  for (const SourceMesh& mesh : scene.meshes) {
    for (const SourceMorphTarget& target : mesh.targets) names.insert(target.name);
  }
  return names;
}

const Expression* find_expression(const Scene& scene, const std::string& bare) {
  if (!scene.avatar) return nullptr;
  const auto found = std::ranges::find(scene.avatar->expressions, bare,
                                       [](const Expression& one) { return shape_name(one.name); });
  return found == scene.avatar->expressions.end() ? nullptr : &*found;
}

struct Driver {
  const SourceTrack* track;
  double weight = 1;
  bool is_binary = false;
};

Curve sum_of(std::span<const Driver> drivers, const SourceClip& clip,
             std::span<const double> times) {
  if (drivers.size() == 1 && !drivers[0].is_binary) {
    Curve curve = drivers[0].track->curve;
    for (double& value : curve.values) value *= drivers[0].weight;
    return curve;
  }
  const bool steps = std::ranges::all_of(drivers, &Driver::is_binary);
  Curve curve{steps ? Interpolation::kStep : Interpolation::kLinear,
              std::make_shared<const std::vector<double>>(times.begin(), times.end())};
  for (const double time : times) {
    double& sum = curve.values.emplace_back();
    for (const Driver& driver : drivers) {
      const double value = evaluate(*driver.track, std::min(time, clip.duration));
      // VRM's rule for an expression that is only on or off.
      sum += driver.weight * (!driver.is_binary ? value : value > 0.5 ? 1 : 0);
    }
  }
  return curve;
}

}  // namespace

std::vector<SourceTrack> carry_tracks(const Scene& source, const SourceClip& clip, const Scene& rig,
                                      std::span<const double> times,
                                      std::set<std::string>& left_out) {
  if (clip.tracks.empty()) return {};
  const std::set<std::string> own = morphs_of(source);
  const std::set<std::string> targets = morphs_of(rig);
  std::multimap<std::string, std::string> by_shape;
  for (const std::string& target : targets) by_shape.emplace(shape_name(target), target);

  std::map<std::string, std::vector<Driver>> drivers;
  std::set<std::string> shapes_done;
  for (const SourceTrack& track : clip.tracks) {
    const std::string shape = shape_name(track.name);
    const Expression* const expression = find_expression(rig, shape);
    // A target without a name is only a place in its file.
    const bool is_named = track.name.find(".morph_") == std::string::npos;
    const bool is_own_expression =
        !own.contains(track.name) && find_expression(source, shape) != nullptr;
    const bool has_namesake = is_named && by_shape.contains(shape);
    if (targets.contains(track.name)) drivers[track.name] = {{&track}};
    // The parts of a face often have a target each for one shape, with one curve.
    if (!shapes_done.insert(shape).second) continue;
    if (expression != nullptr && !expression->morphs.empty() &&
        (is_own_expression || !has_namesake)) {
      for (const Expression::Morph& morph : expression->morphs)
        drivers[morph.target].push_back({&track, morph.weight, expression->is_binary});
    } else if (has_namesake) {
      for (auto [at, end] = by_shape.equal_range(shape); at != end; ++at)
        drivers.try_emplace(at->second, std::vector<Driver>{{&track}});
    } else if (!own.contains(track.name) && !is_own_expression) {
      drivers[track.name] = {{&track}};
    } else if (!targets.contains(track.name) &&
               std::ranges::any_of(track.curve.values, [](double value) { return value != 0; })) {
      left_out.insert(track.name);
    }
  }
  std::vector<SourceTrack> tracks;
  tracks.reserve(drivers.size());
  for (const auto& [name, all] : drivers) tracks.push_back({name, sum_of(all, clip, times)});
  return tracks;
}

}  // namespace tarsus::retargeting
