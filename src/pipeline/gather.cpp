#include "pipeline/gather.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <tuple>
#include <utility>
#include <variant>

#include "extensions.hpp"
#include "formats/paths.hpp"
#include "pipeline/asset.hpp"
#include "tarsus/anim/clip.hpp"
#include "tarsus/bake/bind.hpp"
#include "tarsus/core/file.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/core/names.hpp"
#include "tarsus/formats/ozz.hpp"
#include "tarsus/scene/frames.hpp"

namespace tarsus {
namespace {

using detail::listing;

struct Input {
  std::string path;
  Format format = Format::kBvh;
  double unit = 1;
  Scene scene;
  std::vector<std::string> notes;
  /// Not so for a file that is only the rig.
  bool gives_clips = true;
};

/// A still clip takes a few bytes in an archive however long it is, and 80 for each of these as
/// keys.
constexpr std::uint64_t kMostJointFrames = std::uint64_t{1} << 26U;

Result<void> check_unpacked_size(const Archive& archive) {
  std::uint64_t size = 0;
  for (const Clip& clip : archive.clips())
    size += std::uint64_t{std::max(clip.frame_count(), detail::row_count_of(clip))} *
            (archive.skeleton().joint_count() + clip.track_count());
  if (size <= kMostJointFrames) return {};
  return failure(ErrorCode::kLimit, "its joints times its frames are " + std::to_string(size) +
                                        "; the limit for unpacking is " +
                                        std::to_string(kMostJointFrames));
}

Result<Input> open_input(const std::string& path, const ReadOptions& options, bool gives_clips) {
  Result<Asset> asset = open_asset(path, options);
  if (!asset) return failure(asset.error());
  Input input{path, asset->format, asset->unit, {}, std::move(asset->notes), gives_clips};
  const auto* archive = std::get_if<Archive>(&asset->content);
  if (archive == nullptr) {
    input.scene = std::get<Scene>(std::move(asset->content));
    return input;
  }
  if (gives_clips)
    input.notes.push_back(path +
                          ": already compressed, so its clips keep the error that they have");
  if (const auto fits = check_unpacked_size(*archive); !fits) return failure(fits.error().at(path));
  input.scene = decompress(*archive);
  if (const auto valid = validate(input.scene); !valid) return failure(valid.error().at(path));
  return input;
}

/// An ozz skeleton that is the only one among the files is that of all their animations.
std::optional<std::string> only_ozz_skeleton(std::span<const std::string> paths) {
  std::optional<std::string> found;
  for (const std::string& path : paths) {
    if (!detail::has_extension(detail::to_path(path), ".ozz")) continue;
    const Result<std::vector<std::byte>> bytes = read_file(path);
    if (bytes && is_ozz_skeleton(*bytes) && std::exchange(found, path)) return std::nullopt;
  }
  return found;
}

/// A unit that is given with BVH clips is seldom meant for their character, which has its own.
void note_mixed_units(std::span<const Input> inputs, const NoteSink& note) {
  if (std::ranges::count(inputs, Format::kBvh, &Input::format) == 0) return;
  for (const Input& input : inputs) {
    if (input.format == Format::kGltf && input.unit != 1) {
      note(input.path +
           ": --unit scales this glTF file too. If it is in metres, compress it first and give its "
           "archive instead.");
    }
  }
}

/// The files, and after them the rig's if that is none of them.
Result<std::vector<Input>> open_inputs(std::span<const std::string> files,
                                       const GatherOptions& options,
                                       const ParallelFor& parallel_for, const NoteSink& note,
                                       std::vector<Error>& skipped) {
  std::vector<std::string> paths(files.begin(), files.end());
  if (options.rig && std::ranges::count(paths, *options.rig) == 0) paths.push_back(*options.rig);
  ReadOptions read = options.read;
  if (!read.skeleton) read.skeleton = only_ozz_skeleton(paths);
  std::vector<Result<Input>> opened(paths.size());
  run_parallel(parallel_for, paths.size(),
               [&](std::size_t i) { opened[i] = open_input(paths[i], read, i < files.size()); });

  std::vector<Input> inputs;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (opened[i]) {
      std::ranges::for_each(opened[i]->notes, note);
      inputs.push_back(std::move(*opened[i]));
    } else if (options.keep_going && paths[i] != options.rig && skipped.size() + 1 < files.size()) {
      skipped.push_back(opened[i].error());
    } else {
      return failure(opened[i].error());
    }
  }
  note_mixed_units(inputs, note);
  return inputs;
}

Input& choose_rig(std::span<Input> inputs, const std::optional<std::string>& named) {
  if (named) return *std::ranges::find(inputs, *named, &Input::path);
  return *std::ranges::max_element(inputs, {}, [](const Input& input) {
    const Scene& scene = input.scene;
    const bool has_skinned_mesh =
        std::ranges::any_of(scene.meshes, [](const SourceMesh& mesh) { return mesh.skin >= 0; });
    return std::tuple(has_skinned_mesh, !scene.skins.empty(), !scene.joints.empty(),
                      input.format == Format::kRobot);
  });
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

/// Changes nothing if it fails.
Result<void> take_clips(Input& input, bool is_rig, bool trim, std::optional<double> rate,
                        Gathered& gathered, const NoteSink& note) {
  GatheredFile file{.path = input.path};
  handle_lead_ins(input.scene.clips, file.path, trim, note);
  auto clips = is_rig || input.scene.clips.empty()
                   ? std::move(input.scene.clips)
                   : bind_file(gathered, std::move(input.scene), rate, file, note);
  if (!clips) return failure(clips.error());
  for (const SourceClip& clip : *clips) {
    // Found here, a clip that is too long is reported with its file.
    if (const auto frames = frames_of(clip, rate); !frames)
      return failure(frames.error().at(file.path));
    file.clips.push_back(clip.name);
  }
  std::ranges::move(*clips, std::back_inserter(gathered.scene.clips));
  gathered.files.push_back(std::move(file));
  return {};
}

}  // namespace

Result<Gathered> gather(std::span<const std::string> files, const GatherOptions& options,
                        std::optional<double> rate, const ParallelFor& parallel_for,
                        const NoteSink& note_sink) {
  if (files.empty()) return failure(ErrorCode::kInvalidArgument, "no file was given");
  const NoteSink note = note_sink ? note_sink : [](const std::string&) {};
  Gathered gathered;
  Result<std::vector<Input>> inputs =
      open_inputs(files, options, parallel_for, note, gathered.skipped);
  if (!inputs) return failure(inputs.error());

  Input& rig = choose_rig(*inputs, options.rig);
  gathered.scene = {rig.scene.joints,
                    rig.scene.skins,
                    {},
                    std::move(rig.scene.meshes),
                    std::move(rig.scene.sockets),
                    rig.scene.appearance};
  gathered.rig = rig.path;
  gathered.rig_format = rig.format;
  gathered.rig_unit = rig.unit;
  if (gathered.scene.joints.empty() && (options.needs_rig || inputs->size() > 1)) {
    return failure(ErrorCode::kBadInput,
                   gathered.rig + ": the file has no skin and no animated node, so no rig");
  }

  for (Input& input : *inputs) {
    if (!input.gives_clips) continue;
    if (input.scene.clips.empty() && (&input != &rig || (files.size() == 1 && options.needs_rig)))
      note(input.path + ": the file has no clip");
    const Result<void> taken =
        take_clips(input, &input == &rig, options.trim_start, rate, gathered, note);
    if (taken) continue;
    if (!options.keep_going || gathered.skipped.size() + 1 == files.size())
      return failure(taken.error());
    gathered.skipped.push_back(taken.error());
  }
  settle_clip_names(gathered, note);
  return gathered;
}

}  // namespace tarsus
