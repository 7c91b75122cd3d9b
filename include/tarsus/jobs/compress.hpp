#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tarsus/bake/additive.hpp"
#include "tarsus/bake/compress.hpp"
#include "tarsus/bake/edit.hpp"
#include "tarsus/bake/locomotion.hpp"
#include "tarsus/jobs/open.hpp"

namespace tarsus {

/// All that happens between a scene and its archive.
struct Compression {
  /// These come first, so all the rest use the names that they leave.
  Edits edits;
  /// Whether to find foot contacts and root motion, and how.
  bool finds_locomotion = true;
  LocomotionOptions locomotion;
  AdditiveOptions additive;
  /// For clips that have other bases.
  std::vector<AdditiveOptions> more_additive;
  /// Its threads and its progress are the context's.
  CompressOptions compress;
  std::optional<std::size_t> threads;
};

struct CompressedClip : ClipReport {
  std::string worst_joint_name;
};

struct CompressReport {
  /// These three are empty unless a job on files made it.
  std::string output;
  std::string rig;
  std::vector<GatheredFile> files;
  std::size_t bytes = 0;
  std::size_t joints = 0;
  /// Metres: the error that was asked for or the default, or the most that a clip's was loosened
  /// to.
  double error_bound = 0;
  std::vector<CompressedClip> clips;
  /// Why each input that was passed over was. Each names its file.
  std::vector<Error> skipped;
  std::vector<std::string> notes;
};

struct CompressedScene {
  std::vector<std::byte> archive;
  CompressReport report;
};

struct CompressJob {
  /// Files of any format, and folders.
  std::vector<std::string> inputs;
  std::string output;
  GatherOptions gather;
  Compression compression;
};

[[nodiscard]] Fields fields_of(Compression& settings);
/// The same without the edits and the rate.
[[nodiscard]] Fields archive_fields(Compression& settings);
[[nodiscard]] Fields fields_of(CompressJob& job);
[[nodiscard]] Fields fields_of(CompressedClip& clip);
[[nodiscard]] Fields fields_of(CompressReport& report);

/// Edits the scene, finds its locomotion, makes clips additive, compresses, and notes each bound
/// that had to be loosened. Every face compresses through this.
[[nodiscard]] Result<CompressedScene> compress_scene(Scene scene, const Compression& settings,
                                                     const JobContext& context);

/// Gathers the inputs, does the same, and writes the archive, whole or not at all. Refuses to write
/// over an input, or under a source's name, or over what may be a glTF's buffer.
[[nodiscard]] Result<CompressReport> run(const CompressJob& job, const JobContext& context);

}  // namespace tarsus
