#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tarsus/bake/additive.hpp"
#include "tarsus/bake/compress.hpp"
#include "tarsus/bake/edit.hpp"
#include "tarsus/bake/locomotion.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/pipeline/inputs.hpp"

namespace tarsus {

struct CompressJob {
  /// Files of any format, and folders.
  std::vector<std::string> inputs;
  std::string output;
  GatherOptions gather;
  CompressOptions compress;
  /// Whether to find foot contacts and root motion, and how.
  bool find_locomotion = true;
  LocomotionOptions locomotion;
  AdditiveOptions additive;
  /// For clips that have other bases.
  std::vector<AdditiveOptions> more_additive;
  /// These come first, so all the above use the names that they leave.
  Edits edits;
};

struct CompressReport {
  /// The file that gave the rig, and the names of its joints.
  std::string rig;
  std::vector<std::string> joints;
  std::vector<GatheredFile> files;
  /// The files' clips, in order.
  std::vector<ClipReport> clips;
  std::size_t archive_bytes = 0;
  /// Why each input that was passed over was. Each names its file.
  std::vector<Error> skipped;
  /// Metres: the error that was asked for or the default, or the most that a clip's was loosened
  /// to.
  double error_bound = 0;
};

/// Gathers the inputs, edits and compresses them, and writes the archive, whole or not at all.
/// Refuses to write over an input, or over any file that is named as a source or a glTF's buffer
/// is.
[[nodiscard]] Result<CompressReport> compress_files(const CompressJob& job,
                                                    const NoteSink& note = {});

}  // namespace tarsus
