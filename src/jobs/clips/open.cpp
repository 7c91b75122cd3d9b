#include "tarsus/jobs/open.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "tarsus/anim/format.hpp"
#include "tarsus/bake/compress.hpp"
#include "tarsus/bake/scene.hpp"
#include "tarsus/core/download.hpp"
#include "tarsus/core/names.hpp"
#include "tarsus/core/paths.hpp"
#include "tarsus/fields/types.hpp"
#include "tarsus/scene/decompress.hpp"

namespace tarsus {
namespace {

/// With a known ending, the format's own reader can say what is wrong with the content.
const Format* format_of(Bytes bytes, const std::string& name, FormatTable formats) {
  if (Archive::is_archive(bytes)) return &kArchiveFormat;
  for (const Format* format : formats) {
    if (format->begins != nullptr && format->begins(bytes)) return format;
  }
  return format_by_ending(name, formats);
}

Error unknown_format(const std::string& name, FormatTable formats) {
  if (std::optional<Error> known = foreign_format(name)) return *known;
  if (std::ranges::any_of(std::array{".urdf", ".xacro", ".mjcf", ".xml"},
                          [&](const char* ending) { return has_ending(name, ending); })) {
    return {ErrorCode::kUnsupported,
            name + ": if this is a robot, it cannot be read here. The program's retarget and " +
                "Python's tarsus.retarget put a clip onto a robot."};
  }
  std::string titles;
  for (const Format* format : formats) {
    if (format->begins != nullptr) titles.append(titles.empty() ? "" : ", ").append(format->title);
  }
  return {ErrorCode::kUnsupported, name + ": byte 0: the file does not begin as " + titles +
                                       (titles.empty() ? "" : " or ") + "a Tarsus archive does"};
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
    if constexpr (std::is_same_v<Named, SourceClip>) items[i].pass_through.name = names[i];
  }
}

Result<Asset> open_archive(std::vector<std::byte> bytes, const std::string& path,
                           const ReadOptions& options) {
  Result<Archive> archive = Archive::from_bytes(std::move(bytes));
  if (!archive) return failure(archive.error().at(path));
  Asset asset{.path = path, .format = &kArchiveFormat, .content = std::move(*archive)};
  if (options.unit.value_or(1) != 1) {
    asset.notes.push_back(path + ": an archive is in metres already, so `unit` does not apply");
  }
  return asset;
}

Result<Scene> unpacked(const Archive& archive) {
  const auto fits = detail::check_decompressed_size(archive, archive.skeleton().joint_count());
  if (!fits) return failure(fits.error());
  Scene scene = decompress(archive);
  return validate(scene).map([&] { return std::move(scene); });
}

/// A whole archive: the scene's skeleton, skins and meshes, then what a packed file holds.
Result<std::vector<std::byte>> with_rig(Scene scene, Bytes packed) {
  const Result<Compressed> rig = compress({.joints = std::move(scene.joints),
                                           .skins = std::move(scene.skins),
                                           .meshes = std::move(scene.meshes)});
  if (!rig) return failure(rig.error());
  std::vector<detail::Section> sections = *detail::split_sections(rig->archive);
  return detail::split_bare_sections(packed).map([&](const std::vector<detail::Section>& rest) {
    sections.insert(sections.end(), rest.begin(), rest.end());
    return detail::join_sections(sections);
  });
}

}  // namespace

const Format kArchiveFormat{
    .name = "tarsus", .title = "Tarsus", .endings = {".tarsus"}, .is_source = false};

const Format* format_by_ending(std::string_view name, FormatTable formats) {
  const auto fits = [&](const Format* format) {
    return std::ranges::any_of(format->endings, [&](std::string_view ending) {
      return !ending.empty() && has_ending(name, ending);
    });
  };
  if (fits(&kArchiveFormat)) return &kArchiveFormat;
  const auto found = std::ranges::find_if(formats, fits);
  return found == formats.end() ? nullptr : *found;
}

std::string endings_of(FormatTable formats, bool (*is_wanted)(const Format&)) {
  std::string all;
  for (const Format* format : formats) {
    for (const std::string_view ending : format->endings) {
      if (is_wanted(*format) && !ending.empty()) all.append(all.empty() ? "" : ", ").append(ending);
    }
  }
  const std::size_t last = all.rfind(", ");
  return last == std::string::npos ? all : all.replace(last, 2, " or ");
}

std::optional<Error> foreign_format(const std::string& name) {
  struct Foreign {
    std::array<std::string_view, 4> endings;
    const char* what;
    const char* way_on;
  };
  static constexpr std::array<Foreign, 6> kForeign{{
      {{".c3d"},
       "C3D holds markers, and no skeleton",
       "Solve it in your capture software, and export BVH or FBX. In Python, Scene.fit_rotations "
       "takes joints' positions"},
      {{".asf", ".amc"},
       "Tarsus does not read Acclaim's ASF and AMC",
       "Convert the pair to BVH, as amc2bvh does. CMU's database is published as BVH too"},
      {{".vmd"},
       "Tarsus does not read MikuMikuDance's VMD",
       "Load it onto its model in Blender with MMD Tools, bake it, and export glTF"},
      {{".usd", ".usda", ".usdc", ".usdz"},
       "Tarsus does not read USD",
       "Import it into Blender or Maya, and export glTF or FBX"},
      {{".blend"}, "Tarsus does not read Blender's own files", "Export glTF or FBX from Blender"},
      {{".npz"},
       "NPZ holds arrays, and no rig",
       "In Python, tarsus.smpl.load reads AMASS and SMPL, and so does tarsus.batch if it is given "
       "smpl=. Give other arrays to Scene.from_joints and with_clip. Either saves as glTF"},
  }};
  for (const auto& [endings, what, way_on] : kForeign) {
    for (const std::string_view ending : endings) {
      if (!ending.empty() && has_ending(name, ending))
        return Error(ErrorCode::kUnsupported, name + ": " + what + ". " + way_on + ".");
    }
  }
  return std::nullopt;
}

Fields fields_of(ReadOptions& options) {
  using namespace types;
  return {"ReadOptions",
          "How to read a source file",
          {
              field("unit", types::length(), options.unit,
                    "A source's unit: metres for each, or cm, in, m")
                  .by_default("its own; for BVH, a guess"),
              field("skeleton", file(), options.skeleton, "The skeleton of ozz animations")
                  .by_default("the one beside them that fits"),
              field("allow_outside_files", boolean(), options.allow_outside_files,
                    "Let a file name buffers and textures outside its own folder"),
          }};
}

Field rate_field(std::optional<double>& rate) {
  return field("rate", types::hertz(), rate, "A source's frames a second")
      .by_default("the rate that its keys lie on");
}

Result<Asset> open_asset(const std::string& path, const ReadOptions& options,
                         const JobContext& context) {
  Result<std::vector<std::byte>> bytes = context.files->read(path);
  if (!bytes) return failure(bytes.error());
  if (bytes->empty()) return failure(ErrorCode::kBadInput, path + ": the file is empty");
  if (const Result<void> real = detail::check_download(*bytes); !real)
    return failure(real.error().at(path));
  const Format* const format = format_of(*bytes, path, context.formats);
  if (format == nullptr) return failure(unknown_format(path, context.formats));
  if (format == &kArchiveFormat) return open_archive(std::move(*bytes), path, options);

  Result<Source> source = format->read(*bytes, path, options, *context.files);
  if (!source) return failure(source.error());
  Asset asset{.path = path,
              .format = format,
              .unit = source->unit,
              .notes = std::move(source->notes),
              .packed = std::move(source->archive)};
  rename_repeats(source->scene.clips, "clip", asset);
  for (SourceClip& clip : source->scene.clips) {
    rename_repeats(clip.tracks, "track of '" + clip.name + "'", asset);
  }
  asset.content = std::move(source->scene);
  return asset;
}

Result<std::vector<std::byte>> read_as_archive(const std::string& path, const JobContext& context) {
  Result<std::vector<std::byte>> bytes = context.files->read(path);
  const Format* const format = bytes ? format_of(*bytes, path, context.formats) : nullptr;
  if (format == nullptr || format == &kArchiveFormat) return bytes;
  Result<Asset> asset = open_asset(path, {}, context);
  if (!asset) return failure(asset.error());
  if (asset->packed.empty()) {
    return failure(
        ErrorCode::kBadInput,
        path + ": not a Tarsus archive, nor a packed GLB. Make one with 'tarsus compress'.");
  }
  return with_rig(std::get<Scene>(std::move(asset->content)), asset->packed)
      .map_error([&](const Error& error) { return error.at(path); });
}

Result<Archive> open_as_archive(const std::string& path, const JobContext& context) {
  return read_as_archive(path, context).and_then([&](std::vector<std::byte> bytes) {
    return Archive::from_bytes(std::move(bytes)).map_error([&](const Error& error) {
      return error.at(path);
    });
  });
}

Result<Source> source_of(Asset asset) {
  Scene* const own = std::get_if<Scene>(&asset.content);
  Result<Scene> scene =
      own != nullptr ? std::move(*own) : unpacked(std::get<Archive>(asset.content));
  if (!scene) return failure(scene.error().at(asset.path));
  return Source{std::move(*scene), asset.unit, std::move(asset.notes)};
}

}  // namespace tarsus
