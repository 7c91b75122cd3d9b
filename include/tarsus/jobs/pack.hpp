#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tarsus/jobs/compress.hpp"
#include "tarsus/jobs/convert.hpp"

// One small GLB for a web page. docs/packing.md describes it.

namespace tarsus {

struct PackJob {
  /// Files of any format, and folders.
  std::vector<std::string> inputs;
  std::string output;
  GatherOptions gather;
  EditOptions changes;
  /// In the model's units. By default default_pack_error().
  std::optional<double> error;
  /// A file of TOML or JSON.
  std::optional<std::string> graph;
  Effort effort = Effort::kDefault;
  bool finds_locomotion = true;
  bool keeps_unused_attributes = true;
  std::optional<std::size_t> threads;
};

struct PackReport {
  std::string output;
  std::size_t bytes = 0;
  /// Those of the archive in it.
  std::size_t clip_bytes = 0;
  std::size_t joints = 0;
  /// What no vertex passes at any time, and the most of it that rounding the meshes takes.
  double error_bound = 0;
  double mesh_error = 0;
  bool has_graph = false;
  std::vector<CompressedClip> clips;
  /// Why each input that was passed over was. Each names its file.
  std::vector<Error> skipped;
  std::vector<std::string> notes;
};

[[nodiscard]] Fields fields_of(PackJob& job);
[[nodiscard]] Fields fields_of(PackReport& report);

/// 1 mm for a model of 0.5 to 10 m. For any other, such as one in centimetres, about what that is
/// to a person: a round number up to 1/2,000 of its size.
[[nodiscard]] double default_pack_error(const Scene& scene);

/// Gathers the inputs, edits them, and writes the GLB, whole or not at all.
[[nodiscard]] Result<PackReport> run(const PackJob& job, const JobContext& context);

}  // namespace tarsus
