#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tarsus/config/explanation.hpp"
#include "tarsus/jobs/context.hpp"
#include "tarsus/play/script.hpp"

namespace tarsus {

struct PlayJob {
  std::string archive;
  /// Empty for the one that the archive holds.
  std::string graph;
  std::optional<std::string> inputs;
  /// The time at which the run ends, from its very start.
  double seconds = 0;
  /// Files to go on from, and to leave the run in.
  std::optional<std::string> restore;
  std::optional<std::string> save;
  /// Characters that play beside it in a Crowd, with its parameters.
  std::size_t crowd = 0;
  std::optional<std::size_t> threads;
  /// More archives, which lend the first their clips.
  std::vector<std::string> clips;
  /// A file for the run as one clip, in any format that a scene is saved in.
  std::optional<std::string> output;
};

struct CrowdReport {
  std::size_t characters = 0;
  /// Of its last palettes.
  std::uint64_t hash = 0;
  /// The mean.
  double update_seconds = 0;
};

struct PlayReport {
  ScriptProgress progress;
  /// Those of this part of the run, each with the time at which its update ended.
  std::vector<Event> events;
  Placement root;
  /// For each layer.
  std::vector<std::string> states;
  std::optional<CrowdReport> crowd;
  /// As the run ends, with the last 10,000 transitions of this part of it.
  Explanation trace;
  std::vector<std::string> notes;
};

[[nodiscard]] Fields fields_of(PlayJob& job);
[[nodiscard]] Fields fields_of(CrowdReport& crowd);
[[nodiscard]] Fields fields_of(PlayReport& report);

/// Plays a graph under a script.
[[nodiscard]] Result<PlayReport> run(const PlayJob& job, const JobContext& context);

/// Builds a graph from its description as Archive::graph() gives it.
[[nodiscard]] Result<Graph> graph_from_json(std::string_view json, const Archive& archive,
                                            std::span<const Archive> more = {});

}  // namespace tarsus
