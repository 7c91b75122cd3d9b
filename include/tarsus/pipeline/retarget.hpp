#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tarsus/bake/compress.hpp"
#include "tarsus/bake/retarget.hpp"
#include "tarsus/core/bytes.hpp"
#include "tarsus/pipeline/inputs.hpp"
#include "tarsus/pipeline/save.hpp"

namespace tarsus {

/// A map as TOML, for people to read and to edit.
[[nodiscard]] std::string write_joint_map(std::span<const JointPair> map);

/// `name` is what errors call the file. An error has a line for each fault.
[[nodiscard]] Result<std::vector<JointPair>> read_joint_map(Bytes bytes, const std::string& name);

struct RetargetJob {
  std::string input;
  std::string rig;
  /// A .tarsus, .glb, .gltf or .bvh file. Without one, the joints are only matched.
  std::optional<std::string> output;
  ReadOptions read;
  /// By default `read.unit` if both files are of one format.
  std::optional<double> rig_unit;
  /// The clips to take; by default all.
  std::vector<std::string> clips;
  /// A file to use as `retarget.map`.
  std::optional<std::string> map_file;
  RetargetOptions retarget;
  CompressOptions compress;
  /// Metres for each unit of a BVH output. By default a BVH rig's own, or else centimetres.
  std::optional<double> out_unit;
};

struct RetargetReport {
  std::vector<JointPair> map;
  std::vector<SavedFile> outputs;
};

/// Writes the rig, with its meshes, and the input's clips in place of its own. Refuses to write
/// over either.
[[nodiscard]] Result<RetargetReport> retarget_file(const RetargetJob& job,
                                                   const NoteSink& note = {});

}  // namespace tarsus
