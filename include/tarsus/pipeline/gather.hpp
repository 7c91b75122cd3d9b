#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tarsus/bake/scene.hpp"
#include "tarsus/core/parallel.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/formats/source.hpp"
#include "tarsus/pipeline/asset.hpp"

namespace tarsus {

/// Told each thing that the user should know, in a fixed order, on the calling thread. May be
/// empty.
using NoteSink = std::function<void(const std::string&)>;

/// The paths, each folder replaced by the source files in and below it, sorted by their bytes.
/// Passes over names that start with a dot. Fails on a folder that has no such file.
[[nodiscard]] Result<std::vector<std::string>> expand_folders(std::span<const std::string> paths);

struct GatherOptions {
  /// The file that gives the rest pose, skins and meshes; its clips are taken only if it is an
  /// input too. By default the first input that has a skinned mesh, a skin or a joint.
  std::optional<std::string> rig;
  ReadOptions read;
  /// Whether clips lose the still time before their first key.
  bool trim_start = false;
  /// Whether an input that cannot be read or bound is passed over, as long as another can.
  bool keep_going = false;
  /// Whether it is an error that no file has a joint.
  bool needs_rig = true;
};

/// What one input gave.
struct GatheredFile {
  std::string path;
  /// Under their final names.
  std::vector<std::string> clips;
  std::vector<std::string> missing_joints;
  std::vector<std::string> extra_joints;
};

struct Gathered {
  /// The clips of all the files, in order, on one rig and with different names.
  Scene scene;
  std::string rig;
  std::vector<GatheredFile> files;
  /// Why each input that was passed over was. Each names its file.
  std::vector<Error> skipped;
  /// Of the rig's file, as in Asset.
  Format rig_format = Format::kBvh;
  double rig_unit = 1;
};

/// Reads the files and binds their clips to one rig, as bind_clips does. Clips of different files
/// that have one name take their file's; a number settles what that does not.
[[nodiscard]] Result<Gathered> gather(std::span<const std::string> files,
                                      const GatherOptions& options, std::optional<double> rate = {},
                                      const ParallelFor& parallel_for = {},
                                      const NoteSink& note_sink = {});

}  // namespace tarsus
