#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tarsus/bake/retarget.hpp"
#include "tarsus/core/bytes.hpp"
#include "tarsus/jobs/compress.hpp"
#include "tarsus/jobs/save.hpp"

namespace tarsus {

/// A joint map as TOML, for people to read and to edit.
[[nodiscard]] std::string write_joint_map(std::span<const JointPair> map);

/// `name` is what errors call the file. An error has a line for each fault.
[[nodiscard]] Result<std::vector<JointPair>> read_joint_map(Bytes bytes, const std::string& name);

/// All that happens between two scenes and the retargeted one.
struct Retargeting {
  /// Its threads are the context's.
  RetargetOptions options;
  /// A file to use as `options.map`.
  std::optional<std::string> map_file;
  /// The clips to take; by default all.
  std::vector<std::string> clips;
  std::optional<std::size_t> threads;
};

struct RetargetJob {
  std::string input;
  std::string rig;
  /// A .tarsus, .glb, .gltf or .bvh file. Without one, the joints are only matched.
  std::optional<std::string> output;
  ReadOptions read;
  /// By default `read.unit` if both files are of one format.
  std::optional<double> rig_unit;
  Retargeting retargeting;
  /// As the output's name ends, the one or the other. `save.meshes` serves both.
  Compression compression;
  SaveOptions save;
};

struct RetargetReport {
  std::vector<JointPair> map;
  std::vector<SavedFile> outputs;
  /// If the output is an archive.
  std::vector<CompressedClip> clips;
  std::vector<std::string> notes;
};

[[nodiscard]] Fields fields_of(JointPair& pair);
[[nodiscard]] Fields fields_of(Retargeting& settings);
[[nodiscard]] Fields fields_of(RetargetJob& job);
[[nodiscard]] Fields fields_of(RetargetReport& report);

struct RetargetedScene {
  /// The rig and its meshes, with the source's clips in place of its own.
  Scene scene;
  std::vector<JointPair> map;
};

/// Notes what was guessed or left out. Every face retargets through this.
[[nodiscard]] Result<RetargetedScene> retarget_scene(Scene source, Scene rig,
                                                     const Retargeting& settings,
                                                     const JobContext& context);

/// The same from two files into a third. Refuses to write over an input.
[[nodiscard]] Result<RetargetReport> run(const RetargetJob& job, const JobContext& context);

namespace detail {

[[nodiscard]] Result<Asset> open_input(const RetargetJob& job, const JobContext& context);
/// The settings' own, or that of their file.
[[nodiscard]] Result<std::optional<std::vector<JointPair>>> given_map(const Retargeting& settings,
                                                                      const Files& files);
/// Fails if a name is no clip's, or there is no clip.
[[nodiscard]] Result<void> keep_named_clips(Scene& scene, std::span<const std::string> words);
/// Fails if any is not at its default.
[[nodiscard]] Result<void> refuse_archive_options(Compression given, const std::string& output);
/// Compresses the scene into the job's output, and reports that.
[[nodiscard]] Result<void> save_archive(Scene scene, const RetargetJob& job,
                                        const JobContext& context, RetargetReport& report);

}  // namespace detail
}  // namespace tarsus
