#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tarsus/core/euler.hpp"
#include "tarsus/core/files.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus {

struct ReadOptions {
  /// Metres for each of the file's units; positive. By default the format's own, or else a guess.
  std::optional<double> unit;
  /// Whether a file may name buffers and textures outside its own folder. None may name a URL.
  bool allow_outside_files = false;
  /// For an ozz animation: the file of its skeleton. By default the one beside it that fits.
  std::optional<std::string> skeleton;
  /// For notes: the caller's option that overrules a guess of which axis is up, if it has one.
  std::string up_option;
};

/// What a reader makes of a file.
struct Source {
  /// In metres; passes validate().
  Scene scene;
  /// Metres for each of the file's units, as asked for, defined by the format or guessed.
  double unit = 1;
  /// What the user should know about how the file was read. Each starts with the file's name.
  std::vector<std::string> notes;
  /// Of a packed GLB that was read in its own unit: the archive that the clips came from, which
  /// opens on the scene's skeleton.
  std::vector<std::byte> archive;
};

/// What a writer makes of a scene.
struct Written {
  /// The whole file, text or not.
  std::string bytes;
  /// What the format could not hold.
  std::vector<std::string> notes;
};

struct SaveOptions {
  /// Metres for each of the file's units; positive. By default the format's own.
  std::optional<double> unit;
  /// These two are as in BvhOptions.
  EulerOrder order = EulerOrder::kZXY;
  bool zero_is_rest = false;
  /// Whether the file gets the scene's meshes, materials and textures.
  bool meshes = true;
  /// Whether a rig without meshes gets a rod for each bone.
  bool bones = false;
};

/// One row of a product's format table: a file format of scenes. `files` holds whatever the file
/// names, such as buffers and textures.
struct Format {
  /// For programs, and for people: "gltf" and "glTF".
  std::string_view name;
  std::string_view title;
  /// In lower case, with their dots. The rest are empty.
  std::array<std::string_view, 4> endings;
  /// Whether the bytes begin as such a file does. Null if only its name tells.
  bool (*begins)(Bytes bytes) = nullptr;
  Result<Source> (*read)(Bytes bytes, const std::string& name, const ReadOptions& options,
                         const Files& files) = nullptr;
  /// Null if Tarsus does not write it. Requires a scene that passes validate().
  Result<Written> (*write)(const Scene& scene, const std::string& name, const SaveOptions& options,
                           const Files& files) = nullptr;
  /// Whether the bytes are a skeleton that the format's clips need beside them. May be null.
  bool (*is_skeleton)(Bytes bytes) = nullptr;
  /// Whether clips are authored in it, so that a folder stands for such files.
  bool is_source = true;
  /// Whether it is only joints and one clip, in no stated unit, as BVH is.
  bool is_bare = false;
};

}  // namespace tarsus
