// Binding the clips of many files to one rig.

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <iterator>
#include <map>
#include <tuple>
#include <utility>

#include "tarsus/bake/bind.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/core/names.hpp"
#include "tarsus/core/paths.hpp"
#include "tarsus/fields/types.hpp"
#include "tarsus/jobs/open.hpp"
#include "tarsus/scene/axes.hpp"
#include "tarsus/scene/frames.hpp"
#include "tarsus/scene/geometry.hpp"

namespace tarsus {
namespace {

/// A file's name as one word of a POSIX shell's command.
std::string shell_word(const std::string& name) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_./+-").find(static_cast<char>(c)) != std::string_view::npos;
  };
  std::string word = name.starts_with('-') ? "./" : "";
  if (std::ranges::all_of(name, is_plain)) return word + name;
  for (const char c : name) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return "'" + word + "'";
}

using detail::listing;

struct Input {
  std::string path;
  const Format* format = nullptr;
  double unit = 1;
  Scene scene;
  std::vector<std::string> notes;
  /// Not so for a file that is only the rig.
  bool gives_clips = true;
};

bool is_source(const Format& format) { return format.is_source; }

/// Passes over names that start with a dot. A link that leads nowhere is listed, so that reading it
/// says so.
Result<void> add_sources_in(const std::string& folder, const JobContext& context,
                            std::vector<std::string>& found, std::vector<std::string>& foreign) {
  const Result<std::vector<std::string>> names = context.files->list(folder);
  if (!names) return failure(names.error());
  for (const std::string& name : *names) {
    if (to_utf8(to_path(name).filename()).starts_with('.')) continue;
    if (context.files->kind_of(name) == Files::Kind::kFolder) {
      if (auto added = add_sources_in(name, context, found, foreign); !added) return added;
    } else if (const Format* format = format_by_ending(name, context.formats);
               format != nullptr && format->is_source) {
      found.push_back(name);
    } else if (foreign_format(name)) {
      foreign.push_back(name);
    }
  }
  return {};
}

Result<Input> open_input(const std::string& path, ReadOptions options, bool gives_clips,
                         const JobContext& context) {
  options.up_option = "up";
  Result<Asset> asset = open_asset(path, options, context);
  if (!asset) return failure(asset.error());
  const Format* const format = asset->format;
  if (gives_clips && (format == &kArchiveFormat || !asset->packed.empty()))
    asset->notes.push_back(path +
                           ": already compressed, so its clips keep the error that they have, and "
                           "any new one adds to it");
  return source_of(std::move(*asset)).map([&](Source source) {
    return Input{path,       format, source.unit, std::move(source.scene), std::move(source.notes),
                 gives_clips};
  });
}

/// A skeleton that is the only one among the files is that of all their animations.
std::optional<std::string> only_skeleton(std::span<const std::string> paths,
                                         const JobContext& context) {
  std::optional<std::string> found;
  for (const std::string& path : paths) {
    const Format* const format = format_by_ending(path, context.formats);
    if (format == nullptr || format->is_skeleton == nullptr) continue;
    const Result<std::vector<std::byte>> bytes = context.files->read(path);
    if (bytes && format->is_skeleton(*bytes) && std::exchange(found, path)) return std::nullopt;
  }
  return found;
}

bool is_bare(const std::string& path, const JobContext& context) {
  const Format* const format = format_by_ending(path, context.formats);
  return format != nullptr && format->is_bare;
}

/// A unit that is given with BVH clips is not meant for their character, which has its own, unless
/// that would make a giant of it.
Result<Input> open_beside_bare(const std::string& path, ReadOptions options, bool gives_clips,
                               const JobContext& context) {
  const std::optional<double> unit = std::exchange(options.unit, std::nullopt);
  Result<Input> input = open_input(path, options, gives_clips, context);
  if (!input || detail::character_size(input->scene) <= detail::kLargestLikelyCharacter)
    return input;
  options.unit = unit;
  return open_input(path, std::move(options), gives_clips, context);
}

/// The files, and after them the rig's if that is none of them.
Result<std::vector<Input>> open_inputs(std::span<const std::string> files,
                                       const GatherOptions& options,
                                       const ParallelFor& parallel_for, const JobContext& context,
                                       std::vector<Error>& skipped) {
  const NoteSink& note = context.note;
  std::vector<std::string> paths(files.begin(), files.end());
  if (options.rig && std::ranges::count(paths, *options.rig) == 0) paths.push_back(*options.rig);
  ReadOptions read = options.read;
  if (!read.skeleton) read.skeleton = only_skeleton(paths, context);
  const bool unit_is_for_bare =
      read.unit &&
      std::ranges::any_of(paths, [&](const std::string& path) { return is_bare(path, context); });
  std::vector<Result<Input>> opened(paths.size());
  run_parallel(parallel_for, paths.size(), [&](std::size_t i) {
    const auto open =
        unit_is_for_bare && !is_bare(paths[i], context) ? open_beside_bare : open_input;
    opened[i] = open(paths[i], read, i < files.size(), context);
  });

  std::vector<Input> inputs;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (opened[i]) {
      std::ranges::for_each(opened[i]->notes, note);
      inputs.push_back(std::move(*opened[i]));
      if (options.keeps_axes) detail::restore_axes(inputs.back().scene);
    } else if (options.keep_going && paths[i] != options.rig && skipped.size() + 1 < files.size()) {
      skipped.push_back(opened[i].error());
    } else {
      return failure(opened[i].error());
    }
  }
  return inputs;
}

Input& choose_rig(std::span<Input> inputs, const std::optional<std::string>& named) {
  if (named) return *std::ranges::find(inputs, *named, &Input::path);
  return *std::ranges::max_element(inputs, {}, [](const Input& input) {
    const Scene& scene = input.scene;
    const bool has_skinned_mesh =
        std::ranges::any_of(scene.meshes, [](const SourceMesh& mesh) { return mesh.skin >= 0; });
    return std::tuple(has_skinned_mesh, scene.avatar && !scene.meshes.empty(), !scene.skins.empty(),
                      !scene.joints.empty(), input.format->name == "robot");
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
                          "; `trim_start` removes it"));
}

Result<std::vector<SourceClip>> bind_file(const Gathered& gathered, Scene scene,
                                          std::optional<double> rate, GatheredFile& file,
                                          const NoteSink& note) {
  Result<Binding> binding = bind_clips(gathered.scene, std::move(scene), rate);
  if (!binding) {
    return failure(binding.error().code(),
                   file.path + ": cannot bind to the rig of " + gathered.rig + ": " +
                       binding.error().message() +
                       ". To move its clips onto that rig, run: " + "tarsus retarget " +
                       shell_word(file.path) + " --to " + shell_word(gathered.rig) + " -o " +
                       shell_word(stem_of(file.path) + "-retargeted.glb"));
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
    const std::string stem = stem_of(file.path);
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

Fields gather_fields(std::vector<std::string>& inputs, GatherOptions& options) {
  using namespace types;
  return Fields{
      .list =
          {
              field("inputs", list(file()), inputs,
                    "Files and folders: glTF, VRM, BVH, FBX, COLLADA, ozz or .tarsus")
                  .as_argument("FILE")
                  .required(),
              field("rig", file(), options.rig,
                    "The file that gives the rest pose, skins and meshes; it gives clips only if "
                    "it is an input too")
                  .by_default("the first input with a skinned mesh, else a skin, else a joint"),
              field("trim_start", boolean(), options.trim_start,
                    "Remove the still time before each clip's first key"),
              field("keep_going", boolean(), options.keep_going,
                    "Write the output without the inputs that are bad, and name those"),
          }}
      .with(fields_of(options.read));
}

Fields fields_of(GatheredFile& file) {
  using namespace types;
  return {
      "GatheredFile",
      "What one input gave",
      {
          field("path", text(), file.path, "Its name"),
          field("clips", names(), file.clips, "Under their final names"),
          field("missing_joints", names(), file.missing_joints, "The rig's joints that it lacks"),
          field("extra_joints", names(), file.extra_joints, "Its joints that the rig lacks"),
      }};
}

Field skipped_field(std::span<const Error> skipped) {
  std::vector<std::string> messages;
  for (const Error& error : skipped) messages.push_back(error.message());
  return output("skipped", types::list(types::message()), messages,
                "The error of each input that was passed over");
}

Result<std::vector<std::string>> expand_folders(std::span<const std::string> paths,
                                                const JobContext& context) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    if (context.files->kind_of(path) != Files::Kind::kFolder) {
      files.push_back(path);
      continue;
    }
    std::vector<std::string> found;
    std::vector<std::string> foreign;
    if (const auto added = add_sources_in(path, context, found, foreign); !added)
      return failure(added.error());
    if (const auto why = foreign.empty() ? std::nullopt : foreign_format(foreign.front())) {
      if (found.empty()) return failure(*why);
      context.note(path + ": passed over " + listing(foreign) + ". " + why->message());
    }
    if (found.empty()) {
      return failure(ErrorCode::kBadInput, path + ": the folder has no " +
                                               endings_of(context.formats, is_source) + " file");
    }
    std::ranges::sort(found);
    files.insert(files.end(), found.begin(), found.end());
  }
  return files;
}

std::vector<std::string> all_inputs(std::vector<std::string> files, const GatherOptions& options) {
  for (const std::optional<std::string>& other : {options.rig, options.read.skeleton}) {
    if (other) files.push_back(*other);
  }
  return files;
}

Result<Gathered> gather(std::span<const std::string> files, const GatherOptions& options,
                        std::optional<double> rate, const ParallelFor& parallel_for,
                        const JobContext& context) {
  if (files.empty()) return failure(ErrorCode::kInvalidArgument, "no file was given");
  const NoteSink& note = context.note;
  Gathered gathered;
  Result<std::vector<Input>> inputs =
      open_inputs(files, options, parallel_for, context, gathered.skipped);
  if (!inputs) return failure(inputs.error());

  Input& rig = choose_rig(*inputs, options.rig);
  gathered.scene = {rig.scene.joints,
                    rig.scene.skins,
                    {},
                    std::move(rig.scene.meshes),
                    std::move(rig.scene.sockets),
                    rig.scene.appearance,
                    rig.scene.avatar,
                    rig.scene.original};
  if (rig.gives_clips) gathered.scene.graph = rig.scene.graph;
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
