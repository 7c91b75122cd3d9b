#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "pipeline/asset.hpp"
#include "tarsus/core/parallel.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/pipeline/inputs.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus {

/// The paths, each folder replaced by the source files in and below it, sorted by their bytes.
/// Passes over names that start with a dot. Fails on a folder that has no such file.
[[nodiscard]] Result<std::vector<std::string>> expand_folders(std::span<const std::string> paths);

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
