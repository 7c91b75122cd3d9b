#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tarsus/bake/edit.hpp"
#include "tarsus/core/euler.hpp"
#include "tarsus/pipeline/inputs.hpp"
#include "tarsus/pipeline/save.hpp"

namespace tarsus {

struct ConvertJob {
  /// Files of any format, and folders.
  std::vector<std::string> inputs;
  /// As for save_scene().
  std::string output;
  GatherOptions gather;
  Edits edits;
  LocomotionOptions locomotion;
  /// Metres for each unit of a BVH output. By default a BVH rig's own, or else centimetres.
  std::optional<double> out_unit;
  /// These two are as in BvhOptions.
  EulerOrder order = EulerOrder::kZXY;
  bool zero_is_rest = false;
  bool meshes = true;
  /// Whether a rig without meshes gets rods for its bones. One from an archive always does.
  bool show_bones = false;
  ParallelFor parallel_for;
};

struct ConvertReport {
  std::size_t joints = 0;
  /// Metres for each of the output's units.
  double unit = 1;
  std::vector<SavedFile> outputs;
  /// Why each input that was passed over was. Each names its file.
  std::vector<Error> skipped;
};

/// Gathers the inputs, edits them and writes glTF or BVH. Refuses to write over an input.
[[nodiscard]] Result<ConvertReport> convert_files(const ConvertJob& job, const NoteSink& note = {});

}  // namespace tarsus
