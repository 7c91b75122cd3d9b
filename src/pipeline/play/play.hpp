#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tarsus/core/parallel.hpp"
#include "tarsus/play/script.hpp"

namespace tarsus {

struct PlayJob {
  std::string archive;
  std::string graph;
  std::optional<std::string> inputs;
  /// The time at which the run ends, from its very start.
  double seconds = 0;
  /// Files to go on from, and to leave the run in.
  std::optional<std::string> restore;
  std::optional<std::string> save;
  /// Figures that play beside it in a Crowd, with its parameters.
  std::size_t crowd = 0;
  ParallelFor parallel_for;
};

struct PlayReport {
  ScriptProgress progress;
  /// Those of this part of the run, each with the time at which its update ended.
  std::vector<Event> events;
  Placement root;
  /// For each layer.
  std::vector<std::string> states;
  /// Of the crowd's last palettes, and the mean seconds of its updates.
  std::uint64_t crowd_hash = 0;
  double crowd_update_seconds = 0;
};

/// Plays a graph under a script.
[[nodiscard]] Result<PlayReport> play_files(const PlayJob& job);

}  // namespace tarsus
