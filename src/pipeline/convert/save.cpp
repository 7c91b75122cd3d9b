#include "tarsus/pipeline/save.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "clip_files.hpp"
#include "pipeline/extensions.hpp"
#include "tarsus/core/file.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/core/names.hpp"
#include "tarsus/formats/gltf.hpp"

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

/// All of the scene that every file gets.
Scene without_clips(const Scene& scene, bool keep_meshes) {
  if (!keep_meshes) return {.joints = scene.joints, .skins = scene.skins};
  return {scene.joints, scene.skins, {}, scene.meshes, scene.sockets, scene.appearance};
}

Result<void> save_one(const Scene& scene, const std::string& path, const BvhOptions& bvh,
                      Saved& saved) {
  const std::filesystem::path name = detail::to_path(path);
  const bool is_bvh_file = detail::has_extension(name, ".bvh");
  Result<Written> written =
      is_bvh_file ? write_bvh(scene, scene.clips.empty() ? nullptr : scene.clips.data(), bvh)
                  : write_gltf(scene, detail::has_extension(name, ".glb") ? GltfContainer::kGlb
                                                                          : GltfContainer::kJson);
  if (!written) return failure(written.error().at(path));
  if (auto done = write_file(path, std::as_bytes(std::span(written->bytes))); !done) return done;

  SavedFile& file = saved.files.emplace_back(SavedFile{path, written->bytes.size()});
  for (const SourceClip& clip : scene.clips) file.clips.push_back(clip.name);
  if (is_bvh_file && file.clips.size() > 1) {
    written->notes.push_back(
        "BVH holds one clip, so this has '" + file.clips.front() + "' and not " +
        detail::listing(std::span(file.clips).subspan(1)) +
        ". Choose with --clip, or put {clip} in the name to get a file for each.");
    file.clips.resize(1);
  }
  for (std::string& note : written->notes) saved.notes.push_back(note.insert(0, path + ": "));
  return {};
}

}  // namespace

std::vector<std::string> detail::clip_paths(const std::string& pattern,
                                            std::span<const SourceClip> clips) {
  const std::size_t mark = pattern.find(kClipMark);
  if (mark == std::string::npos) return {};
  std::vector<std::string> paths = file_names_for(clips);
  for (std::string& path : paths) path = std::string(pattern).replace(mark, kClipMark.size(), path);
  return paths;
}

bool can_save_scene(const std::string& path) {
  const std::optional<Format> format = detail::format_by_extension(detail::to_path(path));
  return format == Format::kBvh || format == Format::kGltf;
}

Result<Saved> save_scene(const Scene& scene, const std::string& path, const SaveOptions& options) {
  if (!can_save_scene(path)) {
    return failure(ErrorCode::kInvalidArgument, path + ": end the name in .glb, .gltf or .bvh");
  }
  if (const auto valid = validate(scene); !valid) return failure(valid.error().at(path));

  Saved saved;
  if (path.find(kClipMark) == std::string::npos) {
    if (options.meshes) return save_one(scene, path, options.bvh, saved).map([&] { return saved; });
    Scene bare = without_clips(scene, /*keep_meshes=*/false);
    bare.clips = scene.clips;
    return save_one(bare, path, options.bvh, saved).map([&] { return saved; });
  }

  if (scene.clips.empty())
    return failure(ErrorCode::kBadInput, path + ": there is no clip to name a file after");
  const std::vector<std::string> paths = detail::clip_paths(path, scene.clips);
  Scene single = without_clips(scene, options.meshes);
  for (std::size_t i = 0; i < paths.size(); ++i) {
    single.clips = {scene.clips[i]};
    if (const auto done = save_one(single, paths[i], options.bvh, saved); !done)
      return failure(done.error());
  }
  return saved;
}

}  // namespace tarsus
