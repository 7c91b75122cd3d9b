#include "tarsus/jobs/save.hpp"

#include <algorithm>
#include <utility>

#include "tarsus/core/messages.hpp"
#include "tarsus/core/names.hpp"
#include "tarsus/fields/types.hpp"
#include "tarsus/jobs/open.hpp"
#include "tarsus/scene/geometry.hpp"

namespace tarsus {
namespace {

constexpr std::string_view kClipMark = "{clip}";

/// Names come from files, and must not lead to another folder, nor collide on a file system that
/// ignores letter case.
std::vector<std::string> file_names_for(std::span<const SourceClip> clips) {
  std::vector<std::string> names;
  std::vector<std::string> folded;
  for (const SourceClip& clip : clips) {
    std::string& name = names.emplace_back(clip.name.empty() ? "clip" : clip.name.substr(0, 200));
    for (char& letter : name) {
      if (static_cast<unsigned char>(letter) < ' ' || (letter == '.' && &letter == name.data()) ||
          std::string_view(R"(/\:*?"<>|)").find(letter) != std::string_view::npos) {
        letter = '_';
      }
    }
    for (char& letter : folded.emplace_back(name)) {
      if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
    }
  }
  const std::vector<std::string> unique = unique_names(folded);
  for (std::size_t i = 0; i < names.size(); ++i) names[i] += unique[i].substr(folded[i].size());
  return names;
}

bool is_written(const Format& format) { return format.write != nullptr; }

Result<SavedFile> save_one(const Scene& scene, const std::string& name, const Format& format,
                           const SaveOptions& options, const JobContext& context) {
  const Result<Written> written = format.write(scene, name, options, *context.files);
  if (!written) return failure(written.error().at(name));
  if (const auto done = context.files->write(name, std::as_bytes(std::span(written->bytes))); !done)
    return failure(done.error());

  const std::string place = name + ": ";
  for (const std::string& note : written->notes) context.note(place + note);
  if (!scene.graph.empty())
    context.note(place + "the graph is left out; only an archive or a packed GLB holds one");
  SavedFile file{name, written->bytes.size()};
  for (const SourceClip& clip : scene.clips) file.clips.push_back(clip.name);
  if (format.is_bare && file.clips.size() > 1) {
    context.note(place + std::string(format.title) + " holds one clip, so this has '" +
                 file.clips.front() + "' and not " +
                 detail::listing(std::span(file.clips).subspan(1)) +
                 ". Choose with `clips`, or put {clip} in the name to get a file for each.");
    file.clips.resize(1);
  }
  return file;
}

void prepare(Scene& scene, const std::string& name, const Format& format,
             const SaveOptions& options, const NoteSink& note) {
  if (format.is_bare) return;
  if (!options.meshes) {
    scene = {.joints = std::move(scene.joints),
             .skins = std::move(scene.skins),
             .clips = std::move(scene.clips),
             .avatar = std::move(scene.avatar),
             .original = std::move(scene.original)};
  } else if (options.bones && scene.meshes.empty()) {
    add_bone_shapes(scene);
  }
  if (options.unit.value_or(1) == 1) return;
  // Against the format's rule, but some engines want it.
  scale_lengths(scene, 1 / *options.unit);
  note(name + ": " + std::string(format.title) +
       " is meant to be in metres; read this with the same `unit`");
}

}  // namespace

Fields fields_of(SaveOptions& options) {
  using namespace types;
  return {
      "SaveOptions",
      "How to write glTF or BVH",
      {
          field("out_unit", types::length(), options.unit, "The output's unit")
              .by_default("for glTF, m; for BVH, a BVH rig's own, or else cm"),
          field("order", choice<EulerOrder>({"xyz", "xzy", "yxz", "yzx", "zxy", "zyx"}),
                options.order, "The order of a BVH's rotation channels"),
          field("zero_is_rest", boolean(), options.zero_is_rest,
                "Turn the axes of a BVH's joints so that zero angles give the rest pose"),
          field("meshes", boolean(), options.meshes,
                "Keep the meshes, with their materials and textures"),
          field("bones", boolean(), options.bones, "Give a rig without meshes a rod for each bone"),
      }};
}

Fields fields_of(SavedFile& file) {
  using namespace types;
  return {"SavedFile",
          "A file that a job wrote",
          {
              field("path", text(), file.path, "Its name"),
              field("bytes", size(), file.bytes, "Its size"),
              field("clips", names(), file.clips, "The clips in it"),
          }};
}

Result<const Format*> output_format(const std::string& name, FormatTable formats,
                                    std::string_view others) {
  const Format* const format = format_by_ending(name, formats);
  if (format != nullptr && is_written(*format)) return format;
  std::string endings = endings_of(formats, is_written);
  if (!others.empty()) endings.insert(0, std::string(others) + (endings.empty() ? "" : ", "));
  return failure(ErrorCode::kInvalidArgument, name + ": end the name in " + endings);
}

std::vector<std::string> detail::names_for_clips(const std::string& name,
                                                 std::span<const SourceClip> clips) {
  const std::size_t mark = name.find(kClipMark);
  std::vector<std::string> names = file_names_for(clips);
  for (std::string& own : names)
    own = mark == std::string::npos ? name : std::string(name).replace(mark, kClipMark.size(), own);
  return names;
}

Result<std::vector<SavedFile>> save_scene(Scene scene, const std::string& name,
                                          const SaveOptions& options, const JobContext& context) {
  const Result<const Format*> format = output_format(name, context.formats);
  if (!format) return failure(format.error());
  if (const auto valid = validate(scene); !valid) return failure(valid.error().at(name));
  prepare(scene, name, **format, options, context.note);
  if (name.find(kClipMark) == std::string::npos) {
    return check_output(*context.files, name)
        .and_then([&] { return save_one(scene, name, **format, options, context); })
        .map([](SavedFile file) { return std::vector{std::move(file)}; });
  }

  if (scene.clips.empty())
    return failure(ErrorCode::kBadInput, name + ": there is no clip to name a file after");
  const std::vector<std::string> names = detail::names_for_clips(name, scene.clips);
  for (const std::string& own : names) {
    if (const auto free = check_output(*context.files, own); !free) return failure(free.error());
  }
  std::vector<SourceClip> clips = std::exchange(scene.clips, {});
  std::vector<SavedFile> files;
  for (std::size_t i = 0; i < clips.size(); ++i) {
    scene.clips = {std::move(clips[i])};
    Result<SavedFile> file = save_one(scene, names[i], **format, options, context);
    if (!file) return failure(file.error());
    files.push_back(std::move(*file));
  }
  return files;
}

}  // namespace tarsus
