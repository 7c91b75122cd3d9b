#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "tarsus/play/character.hpp"

// A character's run under recorded inputs, with a hash to compare between machines.

namespace tarsus {

/// Ground for trials: from the origin along +z it climbs, stays level as far again, comes down,
/// stays level, and repeats.
struct Hills {
  /// Metres of one step. No rise is a level floor.
  double rise = 0;
  double run = 0.3;
  int steps = 10;
  /// A ramp of the same slope in place of the steps.
  bool smooth = false;

  [[nodiscard]] std::optional<Ground> operator()(Vec3d point) const noexcept;
};

/// The parameters and the look-at target that change at one time.
struct ScriptInput {
  double time = 0;
  std::vector<std::pair<ParameterId, float>> values;
  /// Whether `look` replaces what the character looks at.
  bool sets_look = false;
  std::optional<Vec3d> look;
};

/// Recorded inputs, for a deterministic replay.
struct Script {
  /// Updates a second; positive.
  double rate = 60;
  /// Seconds after which the inputs start again, or 0.
  double repeat = 0;
  Hills ground;
  /// Each is given at the first update that starts at or after its time.
  std::vector<ScriptInput> inputs;
};

/// How far a run has come. With the character's state, all that is needed to go on.
struct ScriptProgress {
  std::uint64_t updates = 0;
  /// Of every bit of the matrices and the root, after each update so far.
  std::uint64_t hash = 0;
};

/// Gives the character the inputs that are due and updates it once.
/// Requires parameters of the character's graph.
void step_script(const Script& script, Character& character, ScriptProgress& progress,
                 EventSink on_event = {});

}  // namespace tarsus
