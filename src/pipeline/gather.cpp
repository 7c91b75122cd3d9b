#include "tarsus/pipeline/gather.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <utility>
#include <variant>

#include "bake/listing.hpp"
#include "bake/number_text.hpp"
#include "formats/paths.hpp"
#include "tarsus/bake/bind.hpp"
#include "tarsus/bake/frames.hpp"
#include "tarsus/bake/lead_in.hpp"
#include "tarsus/bake/names.hpp"
#include "tarsus/pipeline/asset.hpp"

namespace tarsus {
namespace {

using detail::listing;

Result<std::vector<Asset>> open_all(std::span<const std::string> paths, const ReadOptions& options,
                                    const ParallelFor& parallel_for, const NoteSink& note) {
  std::vector<Result<Asset>> opened(paths.size());
  run_parallel(parallel_for, paths.size(),
               [&](std::size_t i) { opened[i] = open_asset(paths[i], options); });
  std::vector<Asset> assets;
  for (Result<Asset>& asset : opened) {
    if (!asset) return failure(asset.error());
    for (const std::string& text : asset->notes) note(text);
    assets.push_back(std::move(*asset));
  }
  return assets;
}

/// A unit that is given with BVH clips is seldom meant for their glTF character.
void note_mixed_units(std::span<const Asset> assets, const NoteSink& note) {
  if (std::ranges::count(assets, Format::kBvh, &Asset::format) == 0) return;
  for (const Asset& asset : assets) {
    if (asset.format != Format::kGltf || asset.unit == 1) continue;
    note(asset.path +
         ": --unit scales this glTF file too. If it is in metres, compress it first and give its "
         "archive instead.");
  }
}

Result<Scene> source_of(Asset asset, bool gives_clips, const NoteSink& note) {
  const auto* archive = std::get_if<Archive>(&asset.content);
  if (archive == nullptr) return std::get<Scene>(std::move(asset.content));
  if (gives_clips) {
    note(asset.path + ": already compressed; any new error adds to the error that it has");
  }
  Scene scene = decompress(*archive);
  if (const auto valid = validate(scene); !valid) return failure(valid.error().at(asset.path));
  return scene;
}

/// The scenes of `paths`, of which only the first `inputs` give clips.
Result<std::vector<Scene>> read_all(std::span<const std::string> paths, std::size_t inputs,
                                    const ReadOptions& options, const ParallelFor& parallel_for,
                                    const NoteSink& note) {
  Result<std::vector<Asset>> assets = open_all(paths, options, parallel_for, note);
  if (!assets) return failure(assets.error());
  note_mixed_units(*assets, note);
  std::vector<Scene> scenes;
  for (Asset& asset : *assets) {
    Result<Scene> scene = source_of(std::move(asset), scenes.size() < inputs, note);
    if (!scene) return failure(scene.error());
    scenes.push_back(std::move(*scene));
  }
  return scenes;
}

std::size_t default_rig(std::span<const Scene> scenes) {
  auto rig = std::ranges::find_if(scenes, [](const Scene& scene) { return !scene.skins.empty(); });
  if (rig == scenes.end()) {
    rig = std::ranges::find_if(scenes, [](const Scene& scene) { return !scene.joints.empty(); });
  }
  return rig == scenes.end() ? 0 : static_cast<std::size_t>(rig - scenes.begin());
}

void handle_lead_ins(std::span<SourceClip> clips, const std::string& path, bool trim,
                     const NoteSink& note) {
  std::vector<std::string> late;
  double longest = 0;
  for (SourceClip& clip : clips) {
    const double seconds = lead_in(clip);
    if (seconds == 0) continue;
    late.push_back(clip.name);
    longest = std::max(longest, seconds);
    if (trim) trim_lead_in(clip);
  }
  if (late.empty()) return;
  const std::string what = std::string("a still lead-in of ") + (late.size() > 1 ? "up to " : "") +
                           detail::to_text(longest) + " s";
  note(path + (trim ? ": trimmed " + what + " from " + listing(late)
                    : ": " + what + " comes before the first key of " + listing(late) +
                          "; --trim-start removes it"));
}

Result<std::vector<SourceClip>> bind_file(const Gathered& gathered, Scene scene,
                                          std::optional<double> rate, GatheredFile& file,
                                          const NoteSink& note) {
  Result<Binding> binding = bind_clips(gathered.scene, std::move(scene), rate);
  if (!binding) {
    return failure(binding.error().at(file.path + ": cannot bind to the rig of " + gathered.rig));
  }
  if (!binding->missing.empty()) {
    note(file.path + ": missing joints stay at the rig's rest pose: " + listing(binding->missing));
  }
  if (!binding->extra.empty()) {
    note(file.path + ": extra joints that the rig lacks are left out: " + listing(binding->extra));
  }
  for (const std::string& text : binding->notes) note(file.path + ": " + text);
  file.missing_joints = std::move(binding->missing);
  file.extra_joints = std::move(binding->extra);
  return std::move(binding->clips);
}

/// Requires that each file lists its clips under the names that they came with.
void settle_clip_names(Gathered& gathered, const NoteSink& note) {
  std::map<std::string, int> uses;
  for (const SourceClip& clip : gathered.scene.clips) ++uses[clip.name];

  std::vector<std::string> wanted;
  for (const GatheredFile& file : gathered.files) {
    const std::string stem = detail::stem_of(file.path);
    for (const std::string& name : file.clips) {
      if (uses[name] == 1) {
        wanted.push_back(name);
      } else {
        wanted.push_back(stem);
        if (file.clips.size() > 1) wanted.back().append(".").append(name);
      }
    }
  }

  const std::vector<std::string> settled = unique_names(wanted);
  std::size_t index = 0;
  for (GatheredFile& file : gathered.files) {
    for (std::string& name : file.clips) {
      if (settled[index] != name) {
        note(file.path + ": another clip is named '" + name + "' too; this one is now '" +
             settled[index] + "'");
      }
      gathered.scene.clips[index].name = name = settled[index];
      ++index;
    }
  }
}

}  // namespace

Result<Gathered> gather(std::span<const std::string> files, const GatherOptions& options,
                        std::optional<double> rate, const ParallelFor& parallel_for,
                        const NoteSink& note_sink) {
  if (files.empty()) return failure(ErrorCode::kInvalidArgument, "no file was given");
  const NoteSink note = note_sink ? note_sink : [](const std::string&) {};

  std::vector<std::string> paths(files.begin(), files.end());
  if (options.rig && std::ranges::count(paths, *options.rig) == 0) paths.push_back(*options.rig);
  Result<std::vector<Scene>> scenes =
      read_all(paths, files.size(), options.read, parallel_for, note);
  if (!scenes) return failure(scenes.error());

  const std::size_t rig =
      options.rig ? std::ranges::find(paths, *options.rig) - paths.begin() : default_rig(*scenes);
  Scene& owner = (*scenes)[rig];
  Gathered gathered{.scene = {.joints = owner.joints,
                              .skins = owner.skins,
                              .meshes = std::move(owner.meshes),
                              .sockets = std::move(owner.sockets),
                              .appearance = owner.appearance},
                    .rig = paths[rig]};
  if (gathered.scene.joints.empty()) {
    return failure(ErrorCode::kBadInput,
                   gathered.rig + ": the file has no skin and no animated node, so no rig");
  }

  for (std::size_t i = 0; i < files.size(); ++i) {
    Scene& scene = (*scenes)[i];
    GatheredFile& file = gathered.files.emplace_back(GatheredFile{.path = files[i]});
    if (scene.clips.empty()) {
      if (i != rig || files.size() == 1) note(file.path + ": the file has no clip");
      continue;
    }
    handle_lead_ins(scene.clips, file.path, options.trim_start, note);
    auto clips =
        i == rig ? std::move(scene.clips) : bind_file(gathered, std::move(scene), rate, file, note);
    if (!clips) return failure(clips.error());
    for (SourceClip& clip : *clips) {
      // Found here, a clip that is too long is reported with its file.
      if (const auto frames = frames_of(clip, rate); !frames) {
        return failure(frames.error().at(file.path));
      }
      file.clips.push_back(clip.name);
      gathered.scene.clips.push_back(std::move(clip));
    }
  }
  settle_clip_names(gathered, note);
  return gathered;
}

}  // namespace tarsus
