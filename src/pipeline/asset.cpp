#include "pipeline/asset.hpp"

#include <cstddef>
#include <optional>
#include <utility>

#include "extensions.hpp"
#include "robot_scenes.hpp"
#include "tarsus/core/file.hpp"
#include "tarsus/core/names.hpp"
#include "tarsus/formats/bvh.hpp"
#include "tarsus/formats/fbx.hpp"
#include "tarsus/formats/gltf.hpp"
#include "tarsus/formats/ozz.hpp"

namespace tarsus {
namespace {

/// With a known extension, the format's own reader can say what is wrong with the content.
std::optional<Format> format_of(Bytes bytes, const std::string& path) {
  if (Archive::is_archive(bytes)) return Format::kArchive;
  if (is_bvh(bytes)) return Format::kBvh;
  if (is_gltf(bytes)) return Format::kGltf;
  if (is_fbx(bytes)) return Format::kFbx;
  if (is_collada(bytes)) return Format::kCollada;
  if (is_ozz(bytes)) return Format::kOzz;
  return detail::format_by_extension(detail::to_path(path));
}

Result<Source> read_source(Format format, Bytes bytes, const std::string& path,
                           const ReadOptions& options) {
  if (format == Format::kBvh) return read_bvh(bytes, path, options);
  if (format == Format::kGltf) return read_gltf(bytes, path, options);
  if (format == Format::kFbx) return read_fbx(bytes, path, options);
  if (format == Format::kCollada) return read_collada(bytes, path, options);
  if (format == Format::kOzz) return read_ozz(bytes, path, options);
#ifdef __wasi__
  return failure(ErrorCode::kUnsupported, path + ": this build of Tarsus reads no robot's file");
#else
  return detail::read_robot_rig(path);
#endif
}

bool is_lfs_pointer(Bytes bytes) {
  std::string storage;
  return bytes.size() < 1024 &&
         detail::decode_text(bytes, storage).starts_with("version https://git-lfs");
}

template <class Named>
void rename_repeats(std::vector<Named>& items, const std::string& kind, Asset& asset) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const Named& item : items) names.push_back(item.name);
  const std::vector<std::string> unique = unique_names(names);
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (unique[i] == names[i]) continue;
    asset.notes.push_back(asset.path + ": another " + kind + " is named '" + names[i] +
                          "' too; it is now '" + unique[i] + "'");
    items[i].name = unique[i];
  }
}

Result<Asset> open_archive(std::vector<std::byte> bytes, const std::string& path,
                           const ReadOptions& options) {
  Result<Archive> archive = Archive::from_bytes(std::move(bytes));
  if (!archive) return failure(archive.error().at(path));
  Asset asset{.path = path, .format = Format::kArchive, .content = std::move(*archive)};
  if (options.unit.value_or(1) != 1) {
    asset.notes.push_back(path + ": an archive is in metres already, so --unit does not apply");
  }
  return asset;
}

}  // namespace

std::string_view name_of(Format format) noexcept {
  switch (format) {
    case Format::kBvh:
      return "bvh";
    case Format::kGltf:
      return "gltf";
    case Format::kFbx:
      return "fbx";
    case Format::kCollada:
      return "collada";
    case Format::kOzz:
      return "ozz";
    case Format::kRobot:
      return "robot";
    case Format::kArchive:
      break;
  }
  return "tarsus";
}

Result<Asset> open_asset(const std::string& path, const ReadOptions& options) {
  Result<std::vector<std::byte>> bytes = read_file(path);
  if (!bytes) return failure(bytes.error());
  if (bytes->empty()) return failure(ErrorCode::kBadInput, path + ": the file is empty");
  if (is_lfs_pointer(*bytes)) {
    return failure(ErrorCode::kBadInput,
                   path + ": this is a Git LFS pointer, not the file itself. Run 'git lfs pull'.");
  }
  const std::optional<Format> format = format_of(*bytes, path);
  if (!format) {
    return failure(ErrorCode::kUnsupported, path +
                                                ": byte 0: the file does not begin as glTF, BVH, "
                                                "FBX, COLLADA, ozz or a Tarsus archive does");
  }
  if (format == Format::kArchive) return open_archive(std::move(*bytes), path, options);

  Result<Source> source = read_source(*format, *bytes, path, options);
  if (!source) return failure(source.error());
  Asset asset{
      .path = path, .format = *format, .unit = source->unit, .notes = std::move(source->notes)};
  rename_repeats(source->scene.clips, "clip", asset);
  for (SourceClip& clip : source->scene.clips) {
    rename_repeats(clip.tracks, "track of '" + clip.name + "'", asset);
  }
  asset.content = std::move(source->scene);
  return asset;
}

Result<Source> open_scene(const std::string& utf8_path, const ReadOptions& options) {
  Result<Asset> asset = open_asset(utf8_path, options);
  if (!asset) return failure(asset.error());
  Scene* const scene = std::get_if<Scene>(&asset->content);
  return Source{
      scene != nullptr ? std::move(*scene) : decompress(std::get<Archive>(asset->content)),
      asset->unit, std::move(asset->notes)};
}

}  // namespace tarsus
